import { dirname } from "node:path";
import type { Plugin } from "esbuild";
import { STUB_CALL, type StubbedModule, type Stubbing } from "../../probe/manifest.ts";
import { flat } from "../print/layout.ts";
import { StandIn } from "./stand-in.ts";

const NAMESPACE = "stand-in";

/** Replaces modules in the probe's bundle as `jest.mock` and `vi.mock` will in the test. Paths are the copy's. */
export function stubPlugin(plan: Stubbing, source: string): Plugin {
  const isReplaced = (index: number): boolean =>
    plan.stubs.some((stub) => stub.module === index && stub.how === "module");
  return {
    name: NAMESPACE,
    setup(builder) {
      if (!plan.modules.some((_, index) => isReplaced(index))) return;
      builder.onResolve({ filter: /./ }, async ({ path, kind, resolveDir, importer, namespace, pluginData }) => {
        if (pluginData || namespace === NAMESPACE || /[\\/]node_modules[\\/]/.test(importer)) return undefined;
        const resolved = await builder.resolve(path, { kind, resolveDir, importer, pluginData: true });
        const index = plan.modules.findIndex(({ file, specifier }) =>
          file ? file === resolved.path : specifier === path,
        );
        return isReplaced(index) ? { path: String(index), namespace: NAMESPACE } : undefined;
      });
      builder.onLoad({ filter: /./, namespace: NAMESPACE }, ({ path }) => ({
        contents: standInText(plan, Number(path)),
        resolveDir: dirname(source),
      }));
    },
  };
}

function standInText({ modules, stubs }: Stubbing, index: number): string {
  const { file, specifier, isRequired, keepsRest } = modules[index] as StubbedModule;
  const own = stubs.filter((stub) => stub.module === index && stub.how === "module");
  const standIn = new StandIn((stub) =>
    stub.isMiddleware
      ? "(request, response, next) => next()"
      : `function (...args) { return ${STUB_CALL}(${stubs.indexOf(stub)}, args) }`,
  );
  const real = JSON.stringify(file ?? specifier);
  const exported = isRequired
    ? [
        keepsRest
          ? [`module.exports = { ...require(${real}), ...`, standIn.value(own), "}"]
          : ["module.exports = ", standIn.value(own)],
      ]
    : [
        ...standIn
          .members(own)
          .map(([name, value]) => [name === "default" ? "export default " : `export const ${name} = `, value]),
        keepsRest ? `export * from ${real}` : "",
        keepsRest && !own.some(({ path }) => path[0] === "default")
          ? `import * as real from ${real}; export default real["default"]`
          : "",
      ];
  return [...standIn.declarations, ...exported].map(flat).join(";\n");
}
