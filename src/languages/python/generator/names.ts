const RESERVED = new Set(
  (
    "False None True and as assert async await break class continue def del elif else except finally for from global if " +
    "import in is lambda nonlocal not or pass raise return try while with yield request list len str repr set dict"
  ).split(" "),
);
const SIGNS: readonly [RegExp, string][] = [
  [/<=/g, " at most "],
  [/>=/g, " at least "],
  [/%/g, " mod "],
  [/\bthrows\b/g, "raises"],
  [/</g, " below "],
  [/>/g, " above "],
  [/(?<![\w"'])-(?=\d)/g, " minus "],
  [/""|\[\]|\{\}|(?<!\w)\(\)/g, " empty "],
];
const LONGEST = 72;

/** Words as a Python name. */
export function snakeCase(text: string): string {
  const worded = SIGNS.reduce((result, [sign, word]) => result.replace(sign, word), text);
  const words =
    worded
      .replace(/([a-z\d])([A-Z])|([A-Z])(?=[A-Z][a-z])/g, "$1$3 $2")
      .toLowerCase()
      .match(/[a-z\d]+/g) ?? [];
  return words.reduce(
    (name, word) => (name.length + word.length >= LONGEST ? name : name ? `${name}_${word}` : word),
    "",
  );
}

/** `preferred`, or the same with a number, which is then taken. */
export function claim(preferred: string, taken: Set<string>): string {
  const base =
    /^[A-Za-z_]\w*$/.test(preferred) && !RESERVED.has(preferred)
      ? preferred
      : `the_${preferred.replace(/\W/g, "") || "value"}`;
  let name = base;
  for (let number = 2; taken.has(name); number++) name = `${base}_${number}`;
  taken.add(name);
  return name;
}

/** A variable for an object of that type. The second of a type is the other one. */
export function variableFor(type: string, variables: readonly string[]): string {
  const name = type === "_GeneratorContextManager" ? "manager" : snakeCase(type);
  return variables.includes(name) ? `other_${name}` : name;
}
