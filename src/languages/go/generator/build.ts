import { mkdir, readdir, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import type { Stage } from "../../../model/generator.ts";
import type { Command } from "../../../model/project.ts";
import type { Callee, Catalogue } from "./catalogue.ts";
import { infoOf } from "./description.ts";
import { local, referencesIn, resolve } from "./names.ts";
import { sentinelsOf } from "./shapes.ts";
import { forVersion } from "./spell.ts";
import { HOOK, type SplicedFile } from "./splice.ts";
import { faultsIn, PROBE_SOURCES, requireSuccess } from "./toolchain.ts";

const MOST_BUILDS = 6;
const HARNESS = "testloopharness";
const HARNESS_REFUSED = new RegExp(`[ /\\\\]${HARNESS}\\b`);
const REGISTRY = "testloop_registry_test.go";

/**
 * Builds the package with the harness and without its own tests, whose TestMain and names would be in the way. The
 * copy stays as it is, since all comes from an overlay. A splice or an entry that does not compile is left out.
 */
export async function buildProbe(catalogue: Catalogue, files: readonly SplicedFile[], stage: Stage): Promise<Command> {
  const { description } = catalogue;
  const folder = dirname(description.files[0].path);
  const work = join(stage.scratch, "probe");
  const [program, overlay, manifest] = ["probe.exe", "overlay.json", "manifest.json"].map((name) =>
    join(work, name),
  ) as [string, string, string];
  const sourceFor = (name: string): string => join(work, name);
  const replace = [
    ...(await readdir(folder)).filter((name) => name.endsWith("_test.go")).map((name) => [join(folder, name), ""]),
    ...[REGISTRY, ...files.map(({ path }) => basename(path))].map((name) => [join(folder, name), sourceFor(name)]),
  ];
  // Among the standard packages, the harness compiles once for all projects. Not every Go lets an overlay put it there.
  const inModule = { importPath: `${description.importPath}/${HARNESS}`, folder: join(folder, HARNESS) };
  let home = { importPath: HARNESS, folder: join(description.standardFolder, HARNESS) };
  await mkdir(work);
  await writeFile(manifest, JSON.stringify(manifestOf(catalogue, stage)));

  let entries = registryEntries(catalogue);
  for (let round = 1; ; round++) {
    const registry = registrySource(catalogue, entries, home.importPath);
    await writeFile(
      overlay,
      JSON.stringify({ Replace: { ...Object.fromEntries(replace), ...(await harnessAt(home.folder)) } }),
    );
    await writeFile(sourceFor(REGISTRY), registry.text);
    for (const file of files) await writeFile(sourceFor(basename(file.path)), file.forProbe(home.importPath));
    const args = ["test", "-c", "-vet=off", "-gcflags=-e", "-ldflags=-s -w", "-overlay", overlay, "-o", program, "."];
    const built = await stage.capture({ program: "go", args, cwd: folder });
    if (built.code === 0) break;
    if (home !== inModule && HARNESS_REFUSED.test(built.stderr)) {
      home = inModule;
      continue;
    }
    const linesIn = (name: string): number[] => [...new Set(faultsIn(built.stderr, name).map(({ line }) => line))];
    const dropped = files.flatMap((file) => linesIn(basename(file.path)).filter((line) => file.dropAt(line)));
    const faulty = linesIn(REGISTRY).map((line) => line - registry.firstLine);
    const kept = entries.filter((_, index) => !faulty.includes(index));
    if (round >= MOST_BUILDS || (dropped.length === 0 && kept.length === entries.length)) {
      requireSuccess(
        built,
        stage,
        "The package does not build once it is instrumented",
        "This is a fault of testloop's.",
      );
    }
    entries = kept;
  }
  return {
    program,
    args: [],
    cwd: folder,
    env: { TESTLOOP_PROBE_MANIFEST: manifest, GOMAXPROCS: "1" },
  };
}

async function harnessAt(folder: string): Promise<Record<string, string>> {
  const sources = join(PROBE_SOURCES, "harness");
  return Object.fromEntries((await readdir(sources)).map((name) => [join(folder, name), join(sources, name)]));
}

/** What harness/serve.go reads. */
function manifestOf(catalogue: Catalogue, stage: Stage): object {
  const { description, entries, offers, getters, callees } = catalogue;
  const flags = (holds: (key: string) => boolean): object =>
    Object.fromEntries(
      Object.keys(description.types)
        .filter(holds)
        .map((key) => [key, true]),
    );
  return {
    importPath: description.importPath,
    points: description.points?.length ?? 0,
    entries,
    offers,
    getters,
    targets: callees.map(({ kind }) => kind),
    open: flags((key) => catalogue.isOpen(key) && !key.startsWith(local(""))),
    mute: flags((key) => catalogue.isMute(key)),
    application: description.application,
    served: callees.map(
      ({ served }) =>
        served && {
          isRouter: served.isRouter,
          headers: [...new Set(served.endpoints.flatMap(({ sets = [] }) => sets))],
        },
    ),
    allowEffectsOnLoad: stage.allowSideEffects,
  };
}

/** Statements of one line each, which fill the registry. */
function registryEntries(catalogue: Catalogue): string[] {
  const { description, callees } = catalogue;
  const registry = `${HOOK}registry`;
  const types = Object.keys(description.types).filter((key) => !infoOf(description, key).hidden);
  return [
    ...callees.flatMap((callee, index) => {
      const { kind, reference, typeArgs = "" } = callee;
      const code =
        kind === "literal" ? `(*${reference})(nil)` : `${kind === "variable" ? "&" : ""}${reference}${typeArgs}`;
      return reference ? [`${registry}.Targets[${index}] = ${servingFunction(callee, catalogue) ?? code}`] : [];
    }),
    ...types.map((key) => `${registry}.Types[${JSON.stringify(key)}] = (*${forVersion(description, key)})(nil)`),
    ...sentinelsOf(description).map((name) => `${registry}.Errors[${JSON.stringify(name)}] = ${name}`),
    ...(description.variables ?? []).flatMap(({ reference, changes }) =>
      changes ? [`${registry}.State = append(${registry}.State, &${reference})`] : [],
    ),
  ];
}

/** A handler as a function from a request to a response, which sends it just as the test will. */
function servingFunction(callee: Callee, { serving, description }: Catalogue): string | undefined {
  const { served, receiver, name, reference = "", params, results } = callee;
  if (!served) return undefined;
  const args = params.map((_, index) => `${HOOK}arg${index}`);
  const declared = params.map(({ type }, index) => `${args[index]} ${forVersion(description, type)}`);
  const list = receiver ? [`${HOOK}self *${receiver}`, ...declared] : declared;
  const call = serving.call(served, receiver ? `${HOOK}self.${name}` : reference, args);
  return `func(${list.join(", ")}) ${results[0]?.type} { return ${call} }`;
}

function registrySource(
  { description, fakes }: Catalogue,
  entries: readonly string[],
  harness: string,
): { text: string; firstLine: number } {
  const body = [...entries, `${HOOK}.Serve(${HOOK}registry)`, "}", ...fakes.sources.values()].join("\n");
  const isOwn = (path: string): boolean => path === "" || path === description.importPath;
  const paths = [...new Set(referencesIn(body).map(({ path }) => path))].filter((path) => !isOwn(path));
  const head = [
    `package ${description.package}`,
    `import ${HOOK} "${harness}"`,
    `import ${HOOK}testing "testing"`,
    ...paths.map((path, index) => `import ${HOOK}${index} "${path}"`),
    `func TestMain(*${HOOK}testing.M) {`,
    `${HOOK}registry := ${HOOK}.NewRegistry()`,
  ];
  const qualified = resolve(body, (path, name) => (isOwn(path) ? name : `${HOOK}${paths.indexOf(path)}.${name}`));
  return { text: `${head.join("\n")}\n${qualified}\n`, firstLine: head.length + 1 };
}
