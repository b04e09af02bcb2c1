import ts from "typescript";
import { isIdentifier } from "../functions.ts";
import { walk } from "../program.ts";
import { requiredBy } from "../services/bindings.ts";
import { layOut, type Style } from "./layout.ts";
import { quoted } from "./spell.ts";

/** In place of an export's name: all of a CommonJS module. */
export const WHOLE = "*";
/** The same for `import * as`. */
export const NAMESPACE = "* as";

interface Binding {
  from: string;
  name: string;
  local: string;
}

/** What a test file imports. Where the file exists, its own imports are reused and its names are left alone. */
export class Imports {
  readonly #isModule: boolean;
  readonly #known: Binding[] = [];
  readonly #added: Binding[] = [];
  readonly #taken = new Set<string>();
  readonly #first: string[] = [];

  constructor(isModule: boolean, existing: ts.SourceFile | undefined) {
    this.#isModule = isModule;
    for (const statement of existing?.statements ?? []) this.#read(statement);
  }

  /** The local name of an export. */
  use(from: string, exported: string, preferred = exported): string {
    const name = this.#isModule
      ? exported === WHOLE
        ? "default"
        : exported
      : exported === NAMESPACE
        ? WHOLE
        : exported;
    const found = [...this.#known, ...this.#added].find(
      (binding) => moduleKey(binding.from) === moduleKey(from) && binding.name === name,
    );
    if (found) return found.local;
    const local = this.claim(preferred);
    this.#added.push({ from, name, local });
    return local;
  }

  /** Loads a module for its effect, before any other. */
  loadFirst(from: string): void {
    this.#first.push(from);
  }

  /** Takes a name at the top level of the file. */
  claim(preferred: string): string {
    const local = freeName(preferred, this.#taken);
    this.#taken.add(local);
    return local;
  }

  names(): Set<string> {
    return new Set(this.#taken);
  }

  lines(style: Style): string[] {
    const rank = (from: string): string => (from.startsWith("node:") ? 0 : from.startsWith(".") ? 2 : 1) + from;
    const modules = [...new Set(this.#added.map(({ from }) => from))].sort((a, b) => (rank(a) < rank(b) ? -1 : 1));
    const first = this.#first
      .map((from) => quoted(from, style.quote))
      .map((specifier) => (this.#isModule ? `import ${specifier}` : `require(${specifier})`) + style.semicolon);
    const rest = modules.flatMap((from) => {
      const bindings = this.#added.filter((binding) => binding.from === from);
      const whole = bindings.find(({ name }) => name === (this.#isModule ? "default" : WHOLE));
      const items = bindings
        .filter((binding) => binding !== whole && binding.name !== NAMESPACE)
        .map(({ name, local }) =>
          name === local
            ? name
            : `${/^[\w$]+$/.test(name) ? name : quoted(name, style.quote)}${this.#isModule ? " as" : ":"} ${local}`,
        )
        .sort((a, b) => (a.toLowerCase() < b.toLowerCase() ? -1 : 1));
      const parts = [...(whole ? [whole.local] : []), ...(items.length > 0 ? [{ open: "{", items, close: "}" }] : [])];
      const specifier = quoted(from, style.quote);
      const statements = this.#isModule
        ? [["import ", parts.flatMap((part, index) => (index === 0 ? [part] : [", ", part])), ` from ${specifier}`]]
        : parts.map((part) => ["const ", part, ` = require(${specifier})`]);
      const all = bindings.flatMap(({ name, local }) =>
        name === NAMESPACE ? [[`import * as ${local} from ${specifier}`]] : [],
      );
      return [...all, ...(parts.length > 0 ? statements : [])].flatMap((statement) =>
        layOut([...statement, style.semicolon], "", style),
      );
    });
    return [...first, ...rest];
  }

  #read(statement: ts.Statement): void {
    const declare = (node: ts.Node): void =>
      walk(node, (inner) => ts.isIdentifier(inner) && this.#taken.add(inner.text));
    if (ts.isImportDeclaration(statement) && statement.importClause && ts.isStringLiteral(statement.moduleSpecifier)) {
      const { name, namedBindings, phaseModifier } = statement.importClause;
      const from = statement.moduleSpecifier.text;
      declare(statement.importClause);
      if (phaseModifier) return;
      if (name) this.#known.push({ from, name: "default", local: name.text });
      if (namedBindings && ts.isNamespaceImport(namedBindings))
        this.#known.push({ from, name: NAMESPACE, local: namedBindings.name.text });
      for (const element of namedBindings && ts.isNamedImports(namedBindings) ? namedBindings.elements : []) {
        if (!element.isTypeOnly)
          this.#known.push({ from, name: (element.propertyName ?? element.name).text, local: element.name.text });
      }
    } else if (ts.isVariableStatement(statement)) {
      for (const { name, initializer } of statement.declarationList.declarations) {
        declare(name);
        const from = requiredBy(initializer);
        if (from === undefined) continue;
        if (ts.isIdentifier(name)) this.#known.push({ from, name: WHOLE, local: name.text });
        for (const element of ts.isObjectBindingPattern(name) ? name.elements : []) {
          this.#known.push({
            from,
            name: (element.propertyName ?? element.name).getText(),
            local: element.name.getText(),
          });
        }
      }
    } else if ((ts.isFunctionDeclaration(statement) || ts.isClassDeclaration(statement)) && statement.name) {
      declare(statement.name);
    }
  }
}

export function freeName(preferred: string, taken: ReadonlySet<string>): string {
  const base = isIdentifier(preferred)
    ? preferred
    : `the${preferred.replace(/[^\w$]/g, "").replace(/^./, (first) => first.toUpperCase())}`;
  let name = base;
  for (let number = 2; taken.has(name); number++) name = `${base}${number}`;
  return name;
}

/** Where new imports go: after those that the file starts with. */
export function importsEnd(file: ts.SourceFile): number | undefined {
  const isPrologue = (statement: ts.Statement): boolean =>
    ts.isImportDeclaration(statement) ||
    (ts.isExpressionStatement(statement) && ts.isStringLiteral(statement.expression)) ||
    (ts.isVariableStatement(statement) && /\brequire\(/.test(statement.getText().slice(0, 500)));
  const first = file.statements.findIndex((statement) => !isPrologue(statement));
  return file.statements.slice(0, first < 0 ? undefined : first).at(-1)?.end;
}

/** The same for two spellings of one module. We use only the strict methods of `assert`, which both its forms have. */
function moduleKey(specifier: string): string {
  return specifier
    .replace(/^(node:)?assert(\/strict)?$/, "assert")
    .replace(/(?<=^\..*)(\/index)?(\.[cm]?[jt]sx?)?$/, "");
}
