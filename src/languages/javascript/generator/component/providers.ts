import ts from "typescript";
import { parse, walk } from "../program.ts";
import { type Boundary, type Extent, importOf, ownDeclarationOf } from "./boundary.ts";
import { declarationOf, exportsOf, holds } from "./units.ts";

/** Gives the local name of an export of a package, or of a file named by its absolute path. */
export type Importer = (from: string, exported: string, preferred?: string) => string;

/** A component that must stand around another. */
export interface Provider {
  /** Found in a render helper that supplies it. It also tells two providers apart. */
  sign: string;
  /** Its tag, and the one prop that it needs, whose value is made anew for each test. */
  spell(use: Importer): { tag: string; prop?: { name: string; value: string } };
}

export interface Store {
  path: string;
  exported: string;
  isFactory: boolean;
}

const STORE_CALL = /\b(configureStore|createStore|legacy_createStore)\(/;

/** The Redux store that a file exports. A function that makes one is better, since tests then share no state. */
export function storeIn(path: string, text: string): Store | undefined {
  if (!STORE_CALL.test(text)) return undefined;
  const { statements } = parse(path, text);
  const stores = statements.flatMap((statement): Store[] => {
    if (!STORE_CALL.test(statement.getText()) || ts.isImportDeclaration(statement)) return [];
    const [variable] = ts.isVariableStatement(statement) ? statement.declarationList.declarations : [];
    const name = (variable ?? (ts.isFunctionDeclaration(statement) ? statement : undefined))?.name?.getText();
    const isDefault =
      statement.getText().startsWith("export default") ||
      statements.some((other) => ts.isExportAssignment(other) && other.expression.getText() === name);
    const exported = isDefault ? "default" : statement.getText().startsWith("export") ? name : undefined;
    const isFactory = ts.isFunctionLike(variable?.initializer ?? statement);
    return exported ? [{ path, exported, isFactory }] : [];
  });
  return stores.find(({ isFactory }) => isFactory) ?? stores[0];
}

/** What a component needs around it, outermost first, and the code that runs when both are rendered. */
export function providersFor(
  root: ts.Node,
  boundary: Boundary,
  checker: ts.TypeChecker,
  store: Store | undefined,
): Extent & { providers: Provider[] } {
  const [packaged, own] = [new Map<string, Provider>(), new Map<string, Provider>()];
  const extent = boundary.extentOf(root);
  let hasRouter = false;
  const visit = (node: ts.Node): void => {
    if (!ts.isIdentifier(node) || ts.findAncestor(node, ts.isTypeNode)) return;
    const imported = importOf(checker, node);
    hasRouter ||= /^(Browser|Hash|Memory)?Router(Provider)?$/.test(imported?.name ?? "");
    const known = imported && packagedProvider(imported.specifier, imported.name, store);
    if (known && !packaged.has(known.sign)) packaged.set(known.sign, known);
    const isRead = ts.isCallExpression(node.parent) && /(^|\.)use(Context)?$/.test(node.parent.expression.getText());
    const context = isRead ? ownDeclarationOf(checker, node) : undefined;
    const supplier = context && supplierOf(context, checker);
    // A provider that the component renders itself is not put around it too.
    if (!supplier || extent.nodes.has(supplier.node) || holds(supplier.node, (inner) => inner === root)) return;
    own.set(supplier.provider.sign, supplier.provider);
    const { nodes, exits } = boundary.extentOf(supplier.node);
    for (const inner of nodes) extent.nodes.add(inner);
    extent.exits.push(...exits);
  };
  for (const node of extent.nodes) walk(node, visit);
  if (hasRouter) packaged.delete("Router");
  // One that was met later is needed by one that was met earlier.
  return { ...extent, providers: [...packaged.values(), ...[...own.values()].reverse()] };
}

function packagedProvider(from: string, name: string, store: Store | undefined): Provider | undefined {
  if (
    /^react-router(-dom)?$/.test(from) &&
    /^(use[A-Z]|(Nav)?Link$|Navigate$|Redirect$|Routes?$|withRouter$)/.test(name)
  )
    return { sign: "Router", spell: (use) => ({ tag: use(from, "MemoryRouter") }) };
  if (/^react-helmet-async$/.test(from))
    return { sign: "HelmetProvider", spell: (use) => ({ tag: use(from, "HelmetProvider") }) };
  if (/^(@tanstack\/)?react-query(-auth)?$/.test(from) && /^(use|configure)[A-Z]/.test(name)) {
    const home = from === "react-query" ? from : "@tanstack/react-query";
    const client = (use: Importer): string =>
      `new ${use(home, "QueryClient")}({ defaultOptions: { queries: { retry: false } } })`;
    return {
      sign: "QueryClient",
      spell: (use) => ({ tag: use(home, "QueryClientProvider"), prop: { name: "client", value: client(use) } }),
    };
  }
  if (from !== "react-redux" || !store) return undefined;
  const made = (use: Importer): string =>
    store.isFactory
      ? `${use(store.path, store.exported, store.exported === "default" ? "makeStore" : undefined)}()`
      : use(store.path, store.exported, "appStore");
  return { sign: "store", spell: (use) => ({ tag: use(from, "Provider"), prop: { name: "store", value: made(use) } }) };
}

/** The component beside a context that supplies it, where that needs nothing but children. */
function supplierOf(
  context: ts.Declaration,
  checker: ts.TypeChecker,
): { node: ts.Node; provider: Provider } | undefined {
  const file = context.getSourceFile();
  const name = ts.getNameOfDeclaration(context)?.getText();
  const supplies = (node: ts.Node): boolean =>
    ts.isJsxOpeningElement(node) && [name, `${name}.Provider`].includes(node.tagName.getText());
  for (const symbol of exportsOf(checker, file)) {
    const node = declarationOf(checker, symbol);
    if (!node || !holds(node, supplies) || !/\bchildren\b/.test(node.getText())) continue;
    const [props] = checker.getTypeOfSymbol(symbol).getCallSignatures()[0]?.parameters ?? [];
    const needed = (props ? checker.getTypeOfSymbol(props).getProperties() : []).filter(
      (prop) => prop.name !== "children" && !(prop.flags & ts.SymbolFlags.Optional),
    );
    const sign = ts.getNameOfDeclaration(node)?.getText() ?? "Provider";
    if (needed.length === 0)
      return { node, provider: { sign, spell: (use) => ({ tag: use(file.fileName, symbol.name, sign) }) } };
  }
  return undefined;
}

/** The lines of a function that makes a `wrapper` for Testing Library. Tabs stand for indentation. */
export function wrapperLines(
  name: string,
  providers: readonly Provider[],
  use: Importer,
  { typed, hasJsx }: { typed: boolean; hasJsx: boolean },
): string[] {
  const spelled = providers.map((provider) => provider.spell(use));
  const nested = spelled.reduceRight(
    (inner, { tag, prop }) =>
      hasJsx
        ? [`<${tag}${prop ? ` ${prop.name}={${prop.name}}` : ""}>`, ...inner.map((line) => `\t${line}`), `</${tag}>`]
        : [
            `${use("react", "createElement")}(${tag}, { ${prop ? `${prop.name}, ` : ""}children: ${inner[0]} })`.replace(
              "children: children",
              "children",
            ),
          ],
    [hasJsx ? "{children}" : "children"],
  );
  return [
    `function ${name}() {`,
    ...spelled.flatMap(({ prop }) => (prop ? [`\tconst ${prop.name} = ${prop.value};`] : [])),
    `\treturn function Wrapper({ children }${typed ? ": { children: React.ReactNode }" : ""}) {`,
    ...(hasJsx ? ["\t\treturn (", ...nested.map((line) => `\t\t\t${line}`), "\t\t);"] : [`\t\treturn ${nested[0]};`]),
    "\t};",
    "}",
  ];
}
