import { enclosing, type Node } from "../../../model/outline.ts";
import { formsByType, lastTypeArgument, type Phrasing, type Variant } from "../../../model/phrasing.ts";

const NULLISH = ["$1 == null", "$1 != null"] as const;
const UNDEFINED = ["$1 === undefined", "$1 !== undefined"] as const;
const FALSY = ["!$1", "$1"] as const;
const HAS = ["$1.has($2)", "!$1.has($2)"] as const;
const SIZELESS = ["$1.size === 0", "$1.size > 0"] as const;

export const phrasing: Phrasing = {
  checks: "nothing",
  // What `?.` gives cannot be assigned to or constructed, and `??` takes no bare `&&` or `||`.
  illegal:
    /\?\.[\w$.]+ [-+*/|&]?= |\?\.[\w$.]+(?:\+\+|--)|\bnew [\w$.]+\?\.|\?\?[^(),?:]*(?:&&|\|\|)|(?:&&|\|\|)[^(),?:]*\?\?/,
  formOf: formsByType({
    fixed: `import_statement export_clause type_annotation decorator class_heritage jsx_closing_element
      shorthand_property_identifier`,
    effect: "expression_statement",
    loose: "yield_expression sequence_expression",
  }),
  isStatement: ({ type }) => /_(?:statement|declaration)$/.test(type),
  isCondition: (node) => node.parent?.type === "do_statement" && node.parent.children[1] === node,
  canAssign: (before) => !/\b(?:const|import)\b/.test(before),

  kinds: [
    [/\[\]$|^(?:Readonly|\w+\d+)?Array\b|^\[/, "list"],
    [/^(?:number|bigint)$/, "integer"],
    [/^boolean$/, "boolean"],
    [/^string$/, "text"],
    [/^(?:Readonly|Weak)?Set\b/, "set"],
    [/^(?:Readonly|Weak)?Map\b/, "map"],
    [/=>|^Function$/, "function"],
    [/^(?:any|unknown|[A-Z])$|\|/, undefined],
  ],
  plainType: (written) =>
    written.replace(/^:\s*|\breadonly | \| (?:undefined|null)\b/g, "").replace(/^Promise<(.*)>$/, "$1"),
  elementOf: (type) => (type.endsWith("[]") ? type.slice(0, -2) : lastTypeArgument(type)),
  typeWritten: ({ type, parts }) =>
    type === "new_expression" ? parts.callee?.text : type === "regex" ? "RegExp" : undefined,
  results: {
    number: `length size indexOf lastIndexOf findIndex charCodeAt codePointAt parseInt parseFloat Number floor ceil round
      trunc abs min max pow sqrt log getTime`,
    boolean: "includes has some every test startsWith endsWith isArray isNaN isFinite isInteger Boolean",
    string:
      "String toString join trim toLowerCase toUpperCase substring charAt replace padStart padEnd toFixed stringify",
    Array: "map filter split keys values entries from flat flatMap splice sort reverse",
  },
  methods: {
    list: "push pop shift unshift map filter reduce forEach splice sort some every join length",
    set: "add",
    map: "set",
    text: "trim toLowerCase toUpperCase split startsWith endsWith charAt charCodeAt substring replace match",
  },

  precedence: [
    "??",
    "||",
    "&&",
    "|",
    "^",
    "&",
    "== != === !==",
    "< <= > >= in instanceof",
    "<< >> >>>",
    "+ -",
    "* / %",
    "**",
  ],
  families: [
    ["==", "==="],
    ["!=", "!=="],
    ["||", "??"],
    ["??", "&&"],
    [">>", ">>>"],
    ["*", "**"],
  ],
  words: { and: "&&", or: "||", equal: "===", unequal: "!==", true: "true", false: "false", while: "while", end: ";" },
  not: "!$1",
  guard: ["if ($1) {", "}"],
  steps: ["$1++", "$1--"],
  half: "$1 / 2",
  clamps: ["Math.min($1, $2)", "Math.max($1, $2)"],
  length: { list: "$1.length", text: "$1.length", set: "$1.size", map: "$1.size" },
  absent: {
    unknown: [FALSY, NULLISH, UNDEFINED],
    object: [FALSY],
    function: [FALSY],
    integer: [UNDEFINED, NULLISH],
    float: [UNDEFINED, NULLISH],
    text: [FALSY, NULLISH],
    list: [["$1.length === 0", "$1.length > 0"], FALSY],
    set: [SIZELESS, FALSY],
    map: [SIZELESS, FALSY],
  },
  contains: { list: ["$1.includes($2)", "!$1.includes($2)"], set: HAS, map: HAS },
  empty: {
    unknown: ["null", "undefined", "0", "[]", '""', "{}"],
    object: ["null", "undefined", "{}"],
    nothing: ["null", "undefined"],
    text: ['""', "null"],
    list: ["[]", "null"],
    set: ["new Set()"],
    map: ["new Map()"],
  },
  single: "[$1]",
  fallback: "$1 ?? $2",
  wrappers: {
    unknown: ["Number($1)", "String($1)", "Math.abs($1)", "$1.length", "Boolean($1)", "$1.trim()", "$1.slice()"],
    integer: ["Math.floor($1)", "Math.abs($1)", "Math.round($1)", "Math.ceil($1)", "Number($1)", "String($1)"],
    float: ["Math.floor($1)", "Math.abs($1)", "Math.round($1)", "Math.ceil($1)"],
    text: [
      "$1.trim()",
      "$1.toLowerCase()",
      "$1.toUpperCase()",
      "Number($1)",
      "$1.slice(1)",
      "$1.slice(0, -1)",
      "$1.length",
    ],
    list: [
      "$1.slice()",
      "$1.length",
      "$1.sort()",
      "$1.reverse()",
      "$1.slice(1)",
      "$1.slice(0, -1)",
      "$1.filter(Boolean)",
    ],
    set: ["[...$1]", "$1.size"],
    map: ["$1.values()", "$1.keys()", "$1.size"],
    object: ["{ ...$1 }"],
  },
  updates: {
    list: ["$1.push($2)", "$1.pop()", "$1.shift()", "$1.sort()", "$1.reverse()"],
    set: ["$1.add($2)", "$1.delete($2)", "$1.clear()"],
    map: ["$1.delete($2)", "$1.clear()"],
  },
  siblings: [
    "some every",
    "min max",
    "floor ceil round trunc",
    "push unshift",
    "pop shift",
    "slice splice",
    "slice substring substr",
    "map forEach filter flatMap",
    "find filter findIndex findLast some",
    "reduce reduceRight",
    "sort reverse",
    "indexOf lastIndexOf",
    "startsWith endsWith includes",
    "trim trimStart trimEnd",
    "padStart padEnd",
    "toLowerCase toUpperCase",
    "toLocaleLowerCase toLocaleUpperCase",
    "replace replaceAll",
    "charAt charCodeAt codePointAt",
    "keys values entries",
    "get has",
    "add delete",
    "length size",
    "parseInt parseFloat Number",
    "isNaN isFinite isInteger",
    "call apply bind",
    "resolve reject",
    "all allSettled race any",
    "then catch finally",
    "sin cos tan",
    "log log2 log10",
    "getDate getDay",
    "encodeURI encodeURIComponent",
    "Error TypeError RangeError",
  ],
  variants,
};

function variants(node: Node, source: string): Variant[] {
  const { role, type, text, parts, parent } = node;
  const found: Variant[] = [];
  const head = parts.object ?? (type === "call_expression" ? parts.callee : undefined);
  if (head && !/^(?:this|super|import|[A-Z]\w*)$/.test(head.text)) {
    const end = (head.outer ?? head).end;
    const rest = source.slice(end, node.end).replace(/^(\s*)(?:\.|(?=[[(]))/, "$1?.");
    found.push({ text: source.slice(node.start, end) + rest, guards: true });
  }
  const mayWait = type === "call_expression" && !node.outer;
  if (mayWait && /^(?:\w+ )*async\b/.test(enclosing(node, "function")?.text.slice(0, 40) ?? "")) {
    found.push({ text: parent?.parts.object === node ? `(await ${text})` : `await ${text}` });
  }
  if (role === "loop" && node.operator && parts.left && parts.right) {
    const between = source
      .slice(parts.left.end, parts.right.start)
      .replace(/of|in/, (word) => (word === "of" ? "in" : "of"));
    found.push({
      text: source.slice(node.start, parts.left.end) + between + source.slice(parts.right.start, node.end),
    });
  }
  if (type === "regex") {
    const cut = text.lastIndexOf("/") + 1;
    const flags = text.slice(cut);
    for (const flag of "gim") {
      found.push({ text: text.slice(0, cut) + (flags.includes(flag) ? flags.replace(flag, "") : flags + flag) });
    }
  }
  return found;
}
