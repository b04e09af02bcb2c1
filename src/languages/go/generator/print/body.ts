import { type Description, infoOf, isChar, isScalar } from "../description.ts";
import { member } from "../names.ts";
import { forVersion, quote } from "../spell.ts";
import { type Cell, type Check, discarded, type Failure, type Script, slot } from "./form.ts";

const SLOT = new RegExp(`${"\x03"}([^!\x04]*)(!?)\x04`, "g");
const WIDEST_ROW = 110;
const IS = member("errors", "Is");

/** A test with the name that it has in the file. */
export interface Row {
  name: string;
  script: Script;
}

/** One test as a subtest of its own. */
export function subtest({ name, script }: Row, description: Description): string {
  const lines = new Statements(description, script, new Set()).all(errorCheck(script));
  return `t.Run(${quote(name)}, func(t *${member("testing", "T")}) {\n${lines}\n})`;
}

/** Tests that differ only in their literals, or in that they fail. The first row does not fail, unless all do. */
export function table(rows: readonly Row[], description: Description): string {
  const scripts = rows.map(({ script }) => script);
  const model = scripts[0] as Script;
  const cellOf = (script: Script, name: string): Cell | undefined => script.cells.find((cell) => cell.name === name);
  const columns = model.cells.filter(
    (cell) => cell.isCentral || scripts.some((script) => (cellOf(script, cell.name) ?? cell).text !== cell.text),
  );
  const failures = scripts.flatMap(({ failure }) => failure ?? []);
  const byName = failures.every(({ is }) => is);
  const errorColumn = model.failure?.panics ? "wantPanic" : "wantErr";
  const fields = [
    "name string",
    ...columns.map(({ name, type }) => `${name} ${forVersion(description, type)}`),
    ...(failures.length > 0 ? [`${errorColumn} ${byName ? "error" : "string"}`] : []),
  ];
  const lines = rows.map(({ name, script }) => {
    const { failure } = script;
    const cells = [
      `name: ${quote(name)}`,
      ...columns
        .flatMap((column) => script.cells.filter((cell) => cell.name === column.name))
        .map((cell) => `${cell.name}: ${cell.text}`),
      ...(failure ? [`${errorColumn}: ${byName ? failure.is : quote(failure.message ?? "")}`] : []),
    ];
    return cells;
  });
  const isWide = lines.some((cells) => cells.join(", ").length > WIDEST_ROW);
  const body = new Statements(description, model, new Set(columns.map(({ name }) => name)));
  return [
    `tests := []struct {\n${fields.join("\n")}\n}{`,
    ...lines.map((cells) => (isWide ? `{\n${cells.join(",\n")},\n},` : `{${cells.join(", ")}},`)),
    "}",
    `for _, tt := range tests {\nt.Run(tt.name, func(t *${member("testing", "T")}) {`,
    body.all(failures.length > 0 ? tableErrorCheck(model, byName) : errorCheck(model)),
    "})\n}",
  ].join("\n");
}

/** What two tests must share to be rows of one table: the calls, and unless one fails, the checks. */
export function formOf({ setUp, call, checks, results, failure, cells }: Script): { calls: string; checks: string } {
  const form = (lines: Script["checks"]): unknown[] =>
    lines.map((line) =>
      typeof line === "string" ? line : [line.got, typeof line.want === "string" ? line.want : line.want.name],
    );
  const inputs = cells.filter(({ name }) => !name.startsWith("want")).map(({ type }) => type);
  return {
    calls: JSON.stringify([form(setUp), call, inputs, failure?.panics === true]),
    checks: JSON.stringify([form(checks), results]),
  };
}

function errorCheck({ failure, label }: Script): string {
  if (!failure) return `err != nil {\nt.Fatalf("${label} failed: %v", err)\n}`;
  const { is, wraps, message, panics } = failure as Failure;
  const named = (error: string | undefined): string =>
    `!${IS}(err, ${error}) {\nt.Errorf("${label} error = %v, want %v", err, ${error})\n}`;
  if (panics)
    return `got, want := ${member("fmt", "Sprint")}(recover()), ${quote(message ?? "")}; got != want {\nt.Errorf("${label} panicked with %q, want %q", got, want)\n}`;
  if (is || (wraps && message === undefined)) return named(is ?? wraps);
  if (message === undefined) return `err == nil {\nt.Error("${label} did not fail")\n}`;
  const text = `want := ${quote(message)}; err == nil || err.Error() != want {\nt.Errorf("${label} error = %v, want %q", err, want)\n}`;
  return wraps ? `${text}\nif ${named(wraps)}` : text;
}

function tableErrorCheck(model: Script, byName: boolean): string {
  const { label, failure, checks } = model;
  if (failure?.panics) {
    return `got := ${member("fmt", "Sprint")}(recover()); got != tt.wantPanic {\nt.Errorf("${label} panicked with %q, want %q", got, tt.wantPanic)\n}`;
  }
  const refusal = `t.Fatalf("${label} error = %v, want %${byName ? "v" : "q"}", err, tt.wantErr)`;
  if (byName)
    return `!${IS}(err, tt.wantErr) {\n${refusal}\n}${failure || checks.length === 0 ? "" : "\nif err != nil {\nreturn\n}"}`;
  const differs = `err == nil || err.Error() != tt.wantErr {\n${refusal}\n}`;
  return failure ? differs : `tt.wantErr != "" {\nif ${differs}\nreturn\n}\nif ${errorCheck(model)}`;
}

/** A script's code, with each slot filled by its literal or by a column of the table. */
class Statements {
  readonly #description: Description;
  readonly #script: Script;
  readonly #columns: ReadonlySet<string>;

  constructor(description: Description, script: Script, columns: ReadonlySet<string>) {
    this.#description = description;
    this.#script = script;
    this.#columns = columns;
  }

  /** `onError` is an `if` statement without its keyword. */
  all(onError: string): string {
    const { setUp, cells } = this.#script;
    const code = [...setUp.map((line) => this.#line(line)), ...this.#callAndChecks(onError)].join("\n");
    return code.replace(SLOT, (_, name: string, isTyped: string) => {
      const cell = cells.find((candidate) => candidate.name === name) as Cell;
      return this.#columns.has(name) ? `tt.${name}` : isTyped ? cell.typed : cell.text;
    });
  }

  #callAndChecks(onError: string): string[] {
    const { call, results, canFail, failure, checks, label, setUp } = this.#script;
    const [first, ...others] = checks;
    const isKept = results.some((name) => name !== "_");
    const rest = checks.map((check) => this.#line(check));
    if (failure?.panics) return [`defer func() {\nif ${onError}\n}()`, discarded(call, { name: label })];
    if (canFail) {
      const hasErr = setUp.some((line) => typeof line === "string" && /^[\w, ]+, err := /.test(line));
      const assignment = `${[...results, "err"].join(", ")} := ${call}`;
      const isShort = !isKept && /^(err|!)[^\n]*\{\n[^\n]*\n\}$/.test(onError);
      const statement = !isKept && hasErr ? assignment.replace(":=", "=") : assignment;
      return [isShort ? `if ${assignment}; ${onError}` : `${statement}\nif ${onError}`, ...rest];
    }
    if (!isKept) return [discarded(call, { name: label }), ...rest];
    const isAlone =
      results.length === 1 && !others.some((other) => /\bgot\b/.test(typeof other === "string" ? other : other.got));
    if (isAlone && typeof first === "object" && /^(got|string\(got\))$/.test(first.got)) {
      return [this.#line({ ...first, got: first.got.replace("got", () => call) }), ...rest.slice(1)];
    }
    return [`${results.join(", ")} := ${call}`, ...rest];
  }

  #line(check: string | Check): string {
    if (typeof check === "string") return check;
    const { label, want, type } = check;
    const info = infoOf(this.#description, type);
    const isVariable = /^[\w.]+$/.test(check.got);
    const isConversion = /^string\(\w+\)$/.test(check.got);
    const got = isVariable || isConversion ? check.got : "got";
    const bound = isVariable || isConversion ? [] : [["got", check.got]];
    const isColumn = typeof want !== "string" && this.#columns.has(want.name);
    const isBare = typeof want === "string" || (!isColumn && want.text === "nil");
    const isBrief =
      typeof want !== "string" && !isColumn && /^(-?\d{1,9}|true|false)$/.test(want.text) && !isChar(info);
    let before = "";
    let wanted = typeof want === "string" ? want : isBare || isBrief ? want.text : slot(want);
    if (typeof want !== "string" && !isColumn && !isBare && !isBrief) {
      // Braces would end the head of the `if`.
      const isComposite = want.typed.endsWith("}");
      wanted = isComposite ? want.name : "want";
      if (isComposite) before = `${wanted} := ${want.typed}\n`;
      else bound.push(["want", want.typed]);
    }
    const head =
      bound.length > 0
        ? `${bound.map(([name]) => name).join(", ")} := ${bound.map(([, code]) => code).join(", ")}; `
        : "";
    const verb = this.#verbFor(type);
    const report =
      isBare || isBrief
        ? `${quote(`${label} = ${verb}, want ${wanted.replace(/^\W.*\./, "")}`)}, ${got}`
        : `"${label} = ${verb}, want ${verb}", ${got}, ${wanted}`;
    const isPlain =
      isBare || (info.kind === "interface" && !isColumn && "v" in check.fact.value && check.fact.value.t !== "native");
    const differs = isPlain ? `${got} != ${wanted}` : this.#differs(check, got, wanted);
    return `${before}if ${head}${differs} {\nt.Errorf(${info.kind === "func" ? `"${label} is not nil"` : report})\n}`;
  }

  #differs({ type, approximate }: Check, got: string, want: string): string {
    const info = infoOf(this.#description, type);
    if (info.kind === "bool" && /^(true|false)$/.test(want)) return want === "true" ? `!${got}` : got;
    if (approximate) {
      const difference = type === "float64" ? `${got}-${want}` : `float64(${got}-${want})`;
      // Written so that NaN fails too.
      return `!(${member("math", "Abs")}(${difference}) < 5e-9)`;
    }
    if (type === member("time", "Time")) return `!${got}.Equal(${want})`;
    return isScalar(info) || type === "string" || type === "int"
      ? `${got} != ${want}`
      : `!${member("reflect", "DeepEqual")}(${got}, ${want})`;
  }

  #verbFor(type: string): string {
    const info = infoOf(this.#description, type);
    if (/^(\[\])*string$/.test(type) || info.kind === "string" || isChar(info)) return "%q";
    return info.kind === "struct" || infoOf(this.#description, info.elem).kind === "struct" ? "%+v" : "%v";
  }
}
