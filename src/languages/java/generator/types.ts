/** Types are text, as probe/Ty.java prints them: source with binary names, such as `a.Box$Lid<? extends a.Toy[]>`. */
export const STRING = "java.lang.String";
export const OBJECT = "java.lang.Object";
export const OPTIONAL = "java.util.Optional";

export const BOXES: Readonly<Record<string, string>> = {
  int: "Integer",
  long: "Long",
  short: "Short",
  byte: "Byte",
  char: "Character",
  double: "Double",
  float: "Float",
  boolean: "Boolean",
};
const UNBOXED = new Map(Object.entries(BOXES).map(([primitive, box]) => [`java.lang.${box}`, primitive]));

export function isPrimitive(type: string): boolean {
  return Object.hasOwn(BOXES, type);
}

export function unboxed(type: string): string {
  return UNBOXED.get(type) ?? type;
}

export function isArray(type: string): boolean {
  return type.endsWith("[]");
}

export function rawOf(type: string): string {
  return type.replace(/<.*>/, "");
}

/** A type's argument without its wildcard, or the type of an array's items. */
export function argOf(type: string, index = 0): string {
  if (isArray(type)) return type.slice(0, -2);
  const args = [""];
  let depth = 0;
  for (const character of /<(.*)>/.exec(type)?.[1] ?? "") {
    depth += Number(character === "<") - Number(character === ">");
    if (character === "," && depth === 0) args.push("");
    else args[args.length - 1] += character;
  }
  return args[index]?.replace(/^\?(?: \w+ )?/, "") || OBJECT;
}

/** The type with each of its classes named by `name`. */
export function mapClasses(type: string, name: (binary: string) => string): string {
  return type
    .replace(/\? \w+ |[^<>,[\]?]+/g, (word) => (word.startsWith("?") ? word : name(word)))
    .replaceAll(",", ", ");
}

/** Without packages: `Box.Lid<String>`. */
export function shortName(type: string): string {
  return mapClasses(type, (binary) => binary.slice(binary.lastIndexOf(".") + 1).replaceAll("$", "."));
}

export function simpleName(type: string): string {
  return /[^.$]*$/.exec(rawOf(type))?.[0] ?? type;
}

export function decapitalised(name: string): string {
  return name.replace(/^\p{Lu}+?(?=\p{Lu}\p{Ll}|\P{Lu}|$)/u, (start) => start.toLowerCase());
}
