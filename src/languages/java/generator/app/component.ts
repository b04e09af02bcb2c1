import { basename } from "node:path";
import { type Shape, str, type Value } from "../../../../model/value.ts";
import type { Build } from "../../build/types.ts";
import type { SourceUnit } from "../declarations.ts";
import type { Description, Failure, Marks, Member, TypeInfo } from "../description.ts";
import type { Shapes } from "../shapes.ts";
import { decapitalised, rawOf, simpleName, unboxed } from "../types.ts";

const MANAGED = /^(?:Service|Component|Repository|(?:Rest)?Controller(?:Advice)?|Named|Singleton|Stateless|\w+Scoped)$/;
const INJECTED = /^(?:Autowired|Inject|Resource|Value|PersistenceContext)$/;
/** What the name of a type that reaches outside the process ends in. */
const OUTWARD = /(?:Repository|Repo|Dao|DAO|Client|Gateway|Service|Template|Publisher|Sender|Mailer|EntityManager)$/;
const READS =
  /^(?:find|get|is|has|can|exists|count|load|read|list|search|query|select|fetch|lookup|check|matches|contains|encode|to|map|convert|parse|current)(?!\p{Ll})/u;
const CHANGES =
  /^(?:save|insert|update|delete|remove|create|add|put|set|store|persist|merge|send|publish|emit|post|charge|refund|register|cancel|notify|execute|write|upload)(?!\p{Ll})/u;
const ANY_FAILURE: Failure = { type: "java.lang.RuntimeException", takesText: true, isChecked: false };

/** Something that the class is given: a mock, unless it has a `value`. */
export interface Part {
  name: string;
  type: string;
  value?: Value;
  /** The class that declares the field that it is injected into. Absent for a constructor's parameter. */
  fieldOf?: string;
}

/** A method of a mock that the source calls. */
export interface Slot {
  /** Unique, such as `orders.findById`. */
  name: string;
  part: string;
  member: Member;
  changes: boolean;
  failure: Failure;
}

/** The source's class, as a test builds it without a container. */
export interface Component {
  type: string;
  maker: Member;
  parts: Part[];
  slots: Slot[];
}

export function hasLibrary({ classPath }: Pick<Build, "classPath">, name: string): boolean {
  return classPath.some((path) => basename(path).startsWith(`${name}-`));
}

/** A first sieve, which spares a plain library all further work. */
export function mayBeComponent({ text }: SourceUnit, build: Build): boolean {
  const isNamed = (pattern: RegExp, words: RegExp): boolean =>
    (text.match(words) ?? []).some((word) => pattern.test(word));
  return (
    build.level >= 8 &&
    hasLibrary(build, "mockito-core") &&
    (isNamed(MANAGED, /(?<=@)\w+/g) || isNamed(INJECTED, /(?<=@)\w+/g) || isNamed(OUTWARD, /\b[A-Z]\w+(?= \w+[;,)])/g))
  );
}

function hasMark(marks: Marks | undefined, pattern: RegExp): boolean {
  return Object.keys(marks ?? {}).some((name) => pattern.test(name));
}

/** Undefined for a class that is no component, or one that a test cannot put together. */
export function componentOf(
  unit: SourceUnit,
  description: Description,
  shapes: Shapes,
  build: Build,
): Component | undefined {
  const type = description.own.find((one) => `${simpleName(one)}.java` === basename(unit.path)) ?? "";
  const info = description.types[type];
  const makers = info?.members.filter(({ kind }) => kind === "constructor") ?? [];
  const maker = makers.find(({ marks }) => hasMark(marks, INJECTED)) ?? makers.at(-1);
  if (!info?.fields || !maker) return undefined;
  const wanted = wantedBy(maker, info);
  const isManaged =
    [info.marks, ...wanted.map(({ marks }) => marks)].some(
      (marks) => hasMark(marks, MANAGED) || hasMark(marks, INJECTED),
    ) || hasMark(maker.marks, INJECTED);
  if (!isManaged && !wanted.some((part) => OUTWARD.test(rawOf(part.type)) && description.types[part.type]?.fields))
    return undefined;
  if (wanted.some(({ fieldOf }) => fieldOf) && !hasLibrary(build, "spring-test")) return undefined;
  const parts = wanted.flatMap(({ marks, ...part }): Part[] => {
    if (isMocked(part.type, description)) return [part];
    const value = settingOf(part.type, marks) ?? plainest(shapes.of(part.type, 1));
    return value ? [{ ...part, value }] : [];
  });
  if (parts.length < wanted.length) return undefined;
  const slots = parts.flatMap((part) => (part.value ? [] : slotsOf(part, unit, description)));
  return { type, maker, parts, slots };
}

/** A constructor's parameter goes by the name of the field of its type, which is the one that the code calls it by. */
function wantedBy(maker: Member, { fields = [] }: TypeInfo): (Part & { marks?: Marks })[] {
  const free = fields.filter(({ marks }) => !hasMark(marks, INJECTED));
  const given = maker.params.map((type, at) => {
    const place = free.findIndex((field) => field.type === type);
    const name =
      place < 0 ? `${decapitalised(simpleName(type).replace(/\W/g, ""))}${at}` : free.splice(place, 1)[0]?.name;
    return { name: name ?? "", type, marks: maker.paramMarks?.[at] };
  });
  const injected = fields.filter(({ marks }) => hasMark(marks, INJECTED));
  return [...given, ...injected.map(({ name, type, owner, marks }) => ({ name, type, marks, fieldOf: owner }))];
}

/** A class that needs nothing to be built and is not named as one that reaches outside is used as it is. */
function isMocked(type: string, { types }: Description): boolean {
  const info = types[type];
  if (!info?.fields || info.isEnum || info.isFinal) return false;
  const standsAlone =
    info.members.some(({ kind, params }) => kind === "constructor" && params.length === 0) &&
    !info.fields.some(({ marks }) => hasMark(marks, INJECTED));
  return !standsAlone || OUTWARD.test(rawOf(type));
}

/** The default in `@Value("${name:default}")`. */
function settingOf(type: string, marks: Marks | undefined): Value | undefined {
  const v = /^\$\{[^:}]*:([^{}]*)\}$/.exec(marks?.Value?.value?.[0] ?? "")?.[1];
  if (v === undefined) return undefined;
  if (/^(?:int|long)$/.test(unboxed(type))) return /^-?\d+$/.test(v) ? { t: "int", v } : undefined;
  if (unboxed(type) === "boolean") return { t: "bool", v: v === "true" };
  return type === "java.lang.String" ? str(v) : undefined;
}

function plainest(shape: Shape | undefined): Value | undefined {
  switch (shape?.k) {
    case "const":
      return shape.value;
    case "bool":
      return { t: "bool", v: true };
    case "int":
    case "float":
      return { t: shape.k, v: "10" };
    case "str":
      return str("test");
    case "list":
      return { t: "list", items: [] };
    case "map":
      return { t: "map", entries: [] };
    case "native":
      return { t: "native", type: shape.type, v: shape.samples[0] ?? "" };
    case "union":
      return shape.options.map((option) => plainest(option.shape)).find(Boolean);
    case "variant": {
      const items = shape.items.flatMap((item) => plainest(item) ?? []);
      return items.length === shape.items.length
        ? { t: "variant", type: shape.type, name: shape.name, items }
        : undefined;
    }
    default:
      return undefined;
  }
}

/** The names of the methods that some code calls on a field. */
export function callsOn(field: string, code: string): Set<string> {
  const calls = code.matchAll(/(?<![\w$])([\w$]+)\s*(?:\.|::)\s*(?=([\w$]+))/g);
  return new Set([...calls].flatMap(([, receiver, method = ""]) => (receiver === field ? method : [])));
}

function slotsOf(part: Part, unit: SourceUnit, { types, failures = [] }: Description): Slot[] {
  const called = callsOn(part.name, unit.text);
  const members = types[part.type]?.members.filter(({ kind, name }) => kind === "method" && called.has(name)) ?? [];
  return members.map((member, at) => ({
    name: `${part.name}.${member.name}${member.isOverloaded ? `#${at}` : ""}`,
    part: part.name,
    member,
    changes: CHANGES.test(member.name) || (member.returns === "void" && !READS.test(member.name)),
    failure:
      failures.find(({ type }) => member.thrown?.includes(type)) ??
      failures.find(({ isChecked }) => !isChecked) ??
      ANY_FAILURE,
  }));
}

/** Each class that a `catch` or an exception handler of the source may mean. */
export function caughtBy({ text, imports, package: home }: SourceUnit): string[] {
  const clauses = text.match(/(?<=(?:catch|@ExceptionHandler)\s?\()[^()]*/g) ?? [];
  return clauses
    .flatMap((clause) => clause.match(/\b[A-Z]\w*/g) ?? [])
    .flatMap((name) => imports.find((one) => one.endsWith(`.${name}`)) ?? [`${home}.${name}`, `java.lang.${name}`])
    .map((name) => name.replace(/^org\.springframework\.dao\.DataAccess(?=Exception)/, "$&ResourceFailure"));
}
