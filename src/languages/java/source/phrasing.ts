import { formsByType, lastTypeArgument, type Phrasing } from "../../../model/phrasing.ts";

const NULL = ["$1 == null", "$1 != null"] as const;
const EMPTY = ["$1.isEmpty()", "!$1.isEmpty()"] as const;
const CONTAINS = ["$1.contains($2)", "!$1.contains($2)"] as const;

const formByType = formsByType({
  fixed:
    "import_declaration package_declaration annotation marker_annotation generic_type method_reference class_literal",
  effect: "expression_statement",
  operand: "array_creation_expression",
  cast: "cast_expression",
});

export const phrasing: Phrasing = {
  checks: "kinds",
  // The arguments of `this(…)` and of an enum's constant belong to no call.
  formOf: (node) => (node.type === "argument_list" && node.parent?.role !== "call" ? "tuple" : formByType(node)),
  isStatement: ({ type, parent }) =>
    parent?.type !== "switch_rule" &&
    (/_(?:statement|declaration)$/.test(type) || (type === "switch_expression" && parent?.role === "block")),
  isCondition: (node) => node.parent?.type === "do_statement" && node.parent.children[1] === node,
  canAssign: (before) => !/\bfinal\b/.test(before),

  kinds: [
    [/\[\]$/, "array"],
    [/^(?:int|long|short|byte|Integer|Long|Short|Byte)$/, "integer"],
    [/^(?:double|float)$/i, "float"],
    [/^boolean$/i, "boolean"],
    [/^(?:char|Character)$/, "character"],
    [/^(?:String|CharSequence)$/, "text"],
    [/^\w*(?:List|Collection|Queue|Deque|Stack)\b/, "list"],
    [/^\w*Set\b/, "set"],
    [/^\w*Map\b(?!\.)/, "map"],
    [/^(?:var|Object)$/, undefined],
  ],
  plainType: (written) => written.replace(/\bjava\.\w+\./g, ""),
  elementOf: (type) => (type.endsWith("[]") ? type.slice(0, -2) : lastTypeArgument(type)),
  typeWritten({ type, parts, children }) {
    if (type === "cast_expression") return parts.type?.text;
    if (type === "object_creation_expression") return children[0]?.text;
    if (type !== "array_creation_expression") return undefined;
    return parts.type?.text + "[]".repeat(children.filter((child) => child.type.startsWith("dimensions")).length);
  },
  results: {
    int: "length size indexOf lastIndexOf compareTo compare parseInt hashCode intValue ordinal",
    double: "floor ceil sqrt pow parseDouble doubleValue",
    boolean: `equals equalsIgnoreCase isEmpty isBlank contains containsKey startsWith endsWith matches hasNext isPresent
      isDigit isLetter isWhitespace`,
    char: "charAt",
    String: "toString substring trim strip format",
  },
  methods: {},

  precedence: ["||", "&&", "|", "^", "&", "== !=", "< <= > >= instanceof", "<< >> >>>", "+ -", "* / %"],
  families: [
    [">>", ">>>"],
    [">>>", "<<"],
  ],
  words: { and: "&&", or: "||", equal: "==", unequal: "!=", true: "true", false: "false", while: "while", end: ";" },
  not: "!$1",
  guard: ["if ($1) {", "}"],
  steps: ["$1++", "$1--"],
  half: "$1 / 2",
  clamps: ["Math.min($1, $2)", "Math.max($1, $2)"],
  length: { array: "$1.length", list: "$1.size()", set: "$1.size()", map: "$1.size()", text: "$1.length()" },
  absent: {
    unknown: [NULL],
    object: [NULL],
    array: [NULL, ["$1.length == 0", "$1.length > 0"]],
    text: [NULL, EMPTY],
    list: [NULL, EMPTY],
    set: [NULL, EMPTY],
    map: [NULL, EMPTY],
  },
  contains: { list: CONTAINS, set: CONTAINS, map: ["$1.containsKey($2)", "!$1.containsKey($2)"] },
  empty: {
    unknown: ["null"],
    object: ["null"],
    array: ["null"],
    text: ["null", '""'],
    list: ["null", "new ArrayList<>()"],
    set: ["null", "new HashSet<>()"],
    map: ["null", "new HashMap<>()"],
  },
  wrappers: {
    integer: ["Math.abs($1)", "(long) $1", "(double) $1"],
    float: ["Math.abs($1)", "Math.round($1)", "Math.floor($1)", "Math.ceil($1)"],
    character: ["Character.toLowerCase($1)", "Character.toUpperCase($1)"],
    text: ["$1.trim()", "$1.toLowerCase()", "$1.toUpperCase()", "$1.substring(1)"],
    array: ["$1.clone()"],
    list: ["new ArrayList<>($1)"],
  },
  updates: {
    list: ["$1.add($2)", "$1.clear()", "$1.remove($2)"],
    set: ["$1.add($2)", "$1.remove($2)", "$1.clear()"],
    map: ["$1.remove($2)", "$1.clear()"],
  },
  siblings: [
    "min max",
    "floor ceil round",
    "anyMatch allMatch noneMatch",
    "startsWith endsWith contains equals",
    "equals equalsIgnoreCase",
    "indexOf lastIndexOf",
    "toLowerCase toUpperCase",
    "isLowerCase isUpperCase",
    "isDigit isLetter isLetterOrDigit isWhitespace",
    "trim stripLeading stripTrailing",
    "replace replaceAll replaceFirst",
    "isEmpty isBlank",
    "isEmpty isPresent",
    "add remove",
    "addAll removeAll retainAll",
    "addFirst addLast",
    "getFirst getLast",
    "removeFirst removeLast",
    "pollFirst pollLast",
    "peek poll pop",
    "put putIfAbsent",
    "containsKey containsValue",
    "keySet values",
    "getKey getValue",
    "matches find",
    "isBefore isAfter",
    "plus minus",
    "add subtract multiply divide",
    "parseInt parseLong",
    "MIN_VALUE MAX_VALUE",
    "sin cos tan",
    "IllegalArgumentException IllegalStateException NullPointerException",
  ],
  variants({ role, operator, parts: { left, right } }) {
    const isPlain = [left, right].every(
      (side) => side && /^(?:name|member|call|index)$|^"/.test(side.role === "literal" ? side.text : side.role),
    );
    if (role !== "binary" || !isPlain || (operator !== "==" && operator !== "!=")) return [];
    return [{ text: `${operator === "!=" ? "!" : ""}${left?.text}.equals(${right?.text})` }];
  },
};
