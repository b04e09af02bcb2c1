import type { Step } from "../../../../model/case.ts";
import type { PlannedTest } from "../../../../model/generator.ts";
import { addTo } from "../../../../model/lists.ts";
import type { Value } from "../../../../model/value.ts";
import { quote } from "../literals.ts";
import type { Seen } from "../spell.ts";
import { isPrimitive, STRING } from "../types.ts";
import { freeName, identifier, methodName, prefixOf } from "./names.ts";
import { Script, type Setting } from "./script.ts";
import { titled } from "./titles.ts";

const LEAST_ROWS = 3;

/** A test method. One with several tests has a row for each. */
export interface Method {
  name: string;
  tests: PlannedTest[];
  lines: string[];
}

/** `taken` holds the names that the class has already. */
export function methodsOf(
  tests: readonly PlannedTest[],
  setting: Setting,
  className: string,
  taken: Set<string>,
): Method[] {
  const forms = new Map<string | PlannedTest, PlannedTest[]>();
  for (const test of tests) {
    const form = (setting.junit.hasParams && !test.isNamedByCaller && formOf(test, setting)) || test;
    addTo(forms, form, test);
  }
  const claim = (name: string): string => {
    const free = freeName(name, taken);
    taken.add(free);
    return free;
  };
  return [...forms.values()].flatMap((rows) =>
    rows.length >= LEAST_ROWS
      ? table(rows, claim(`${prefixOf(rows[0]?.group ?? "", className)}ReturnsExpected`), setting)
      : rows.map((test) => single(test, claim(methodName(titled(test, tests, setting.catalogue), className)), setting)),
  );
}

function single(test: PlannedTest, name: string, setting: Setting): Method {
  return {
    name,
    tests: [test],
    lines: [setting.junit.annotation(), ...declaration(name, "", new Script(test, setting), setting)],
  };
}

function declaration(name: string, params: string, { lines, called }: Script, { junit }: Setting): string[] {
  const members = [...called];
  return [
    ...(members.some(({ isDeprecated }) => isDeprecated) ? ['@SuppressWarnings("deprecation")'] : []),
    `${junit.isJupiter ? "" : "public "}void ${name}(${params})${members.some(({ isChecked }) => isChecked) ? " throws Exception" : ""} {`,
    ...lines.flatMap((statement) => statement.split("\n")).map((line) => `\t${line}`),
    "}",
  ];
}

/** The types of the last call's arguments and result. */
function columnTypes({ steps }: PlannedTest, { catalogue }: Setting): string[] {
  const member = catalogue.callees[steps.at(-1)?.op.target ?? -1]?.member;
  return member ? [...member.params, member.returns] : [];
}

function cellsOf({ steps, facts }: PlannedTest): (string | undefined)[] {
  const approximate = (value: Value): Value =>
    value.t === "float" ? { ...value, v: String(Number(Number(value.v).toFixed(10))) } : value;
  return [
    ...(steps.at(-1)?.args ?? []),
    ...facts.map((fact) => (fact.approximate ? approximate(fact.value) : fact.value)),
  ].map(cellOf);
}

/** A value as @CsvSource reads it. Undefined for one that it would misread. */
function cellOf(value: Seen): string | undefined {
  if (value.t === "variant") return value.items.length === 0 && !value.name.startsWith("#") ? value.name : undefined;
  if (value.t === "bool" || value.t === "int" || value.t === "float") return String(value.v);
  if (value.t !== "str" || !/^[ -&(-~]{0,60}$/.test(value.v)) return undefined;
  return /^\w(?:[\w .-]*\w)?$/.test(value.v) ? value.v : `'${value.v}'`;
}

/** The same for tests that differ only in the plain values that their last call takes and gives. */
function formOf(test: PlannedTest, setting: Setting): string | undefined {
  const { steps, facts } = test;
  const last = steps.at(-1) as Step;
  const [fact] = facts;
  const isPlain = (type: string): boolean =>
    isPrimitive(type) || type === STRING || setting.catalogue.description.types[type]?.isEnum === true;
  const isOneResult = facts.length === 1 && fact?.about === "result" && fact.step === last.id && fact.path.length === 0;
  if (
    !isOneResult ||
    last.args.length === 0 ||
    !columnTypes(test, setting).every(isPlain) ||
    cellsOf(test).includes(undefined)
  )
    return undefined;
  return JSON.stringify([
    test.group,
    steps.slice(0, -1).map(({ op, args }) => [op.target, args]),
    last.op.target,
    last.on,
  ]);
}

function table(rows: PlannedTest[], name: string, setting: Setting): Method {
  const { imports, catalogue } = setting;
  const model = rows.find(({ facts }) => facts[0]?.approximate) ?? (rows[0] as PlannedTest);
  const names = new Set<string>();
  for (const column of [
    ...(catalogue.targets[model.steps.at(-1)?.op.target ?? -1]?.params ?? []),
    { name: "expected" },
  ])
    names.add(freeName(identifier(column.name), names));
  const columns = [...names];
  const params = columnTypes(model, setting).map((type, at) => `${imports.type(type)} ${columns[at]}`);
  const lines = [
    // Gradle's report would not name the method otherwise.
    `@${imports.type("org.junit.jupiter.params.ParameterizedTest")}(name = "{displayName}[{index}] {arguments}")`,
    `@${imports.type("org.junit.jupiter.params.provider.CsvSource")}({`,
    ...rows.map((row) => `\t${quote(cellsOf(row).join(", "))},`),
    "})",
    ...declaration(name, params.join(", "), new Script(model, setting, columns), setting),
  ];
  return { name, tests: rows, lines };
}
