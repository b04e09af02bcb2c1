import { enclosing, type Node } from "../../../model/outline.ts";
import { formsByType, lastTypeArgument, type Phrasing, type Variant } from "../../../model/phrasing.ts";

const NONE = ["$1 is None", "$1 is not None"] as const;
const FALSY = ["not $1", "$1"] as const;
const HOLDS = ["$2 in $1", "$2 not in $1"] as const;

const WRITTEN: Readonly<Record<string, string>> = {
  list_comprehension: "list",
  generator_expression: "list",
  set_comprehension: "set",
  set: "set",
  dictionary_comprehension: "dict",
  dictionary: "dict",
};

export const phrasing: Phrasing = {
  checks: "nothing",
  hoists: true,
  formOf: formsByType({
    fixed: `import_statement import_from_statement future_import_statement global_statement nonlocal_statement type
      decorator delete_statement format_specifier`,
    effect: "expression_statement",
    pattern: "case_pattern",
    range: "slice",
    operand: "list_comprehension set_comprehension dictionary_comprehension",
    loose: "yield named_expression",
    tuple: "expression_list pattern_list tuple_pattern",
    iteration: "for_in_clause",
    alias: "as_pattern_target",
  }),
  isStatement: ({ type }) => /_(?:statement|definition)$|^(?:elif|except|finally)_clause$/.test(type),
  isCondition(node) {
    const { parent, type } = node;
    if (parent?.type === "assert_statement") return parent.children[0] === node;
    const isComprehended = /_comprehension$|^generator_expression$/.test(parent?.type ?? "");
    return isComprehended && parent?.children[0] !== node && type !== "for_in_clause";
  },
  canAssign: () => true,

  kinds: [
    [/^int$/, "integer"],
    [/^(?:float|Decimal|Fraction)$/, "float"],
    [/^bool$/, "boolean"],
    [/^(?:str|bytes)$/, "text"],
    [/^(?:list|tuple|deque|(?:Mutable)?Sequence|Iterable)\b/i, "list"],
    [/^(?:frozen)?set\b/i, "set"],
    [/^(?:(?:default|Ordered)?dict|(?:Mutable)?Mapping|Counter)\b/i, "map"],
    [/^Callable\b/, "function"],
    [/^(?:Any|object|Union\b.*|_?[A-Z]{1,2})$|\|/, undefined],
  ],
  plainType: (written) =>
    written.replace(/^["']|["']$|\b(?:typing|t|collections|abc)\.| \| None$/g, "").replace(/^Optional\[(.*)\]$/, "$1"),
  elementOf: lastTypeArgument,
  typeWritten: ({ type }) => WRITTEN[type],
  results: {
    int: "len int ord round index find rfind count sum bit_length floor ceil",
    float: "float sqrt log total_seconds",
    bool: "bool any all isinstance issubclass hasattr callable startswith endswith isdigit isalpha isspace isalnum",
    str: "str repr chr format join strip lstrip rstrip lower upper title capitalize replace decode",
    list: "list tuple sorted reversed split rsplit splitlines deque zip enumerate map filter items keys values",
    "list[int]": "range",
    set: "set frozenset",
    dict: "dict defaultdict OrderedDict Counter",
  },
  methods: {
    list: "append extend insert sort reverse popleft appendleft",
    set: "add discard union intersection difference issubset",
    map: "items keys values get setdefault",
    text: "strip lstrip rstrip lower upper split startswith endswith join format encode isdigit isalpha",
  },

  precedence: [
    "or",
    "and",
    "not",
    "< <= > >= == != in not_in is is_not",
    "|",
    "^",
    "&",
    "<< >>",
    "+ -",
    "* / // % @",
    "**",
  ],
  families: [
    ["and", "or"],
    ["in", "not in"],
    ["is", "is not"],
    ["is", "=="],
    ["is not", "!="],
    ["==", "in"],
    ["!=", "not in"],
    ["/", "//"],
    ["//", "%", "*"],
    ["*", "**"],
  ],
  words: { and: "and", or: "or", equal: "==", unequal: "!=", true: "True", false: "False", while: "while", end: "" },
  not: "not $1",
  through: [":"],
  countsBack: true,
  guard: ["if $1:"],
  steps: ["$1 += 1", "$1 -= 1"],
  half: "$1 // 2",
  clamps: ["min($1, $2)", "max($1, $2)"],
  length: { list: "len($1)", text: "len($1)", set: "len($1)", map: "len($1)" },
  absent: {
    unknown: [NONE, FALSY],
    object: [NONE],
    function: [NONE],
    integer: [NONE],
    float: [NONE],
    list: [FALSY, NONE],
    text: [FALSY, NONE],
    set: [FALSY, NONE],
    map: [FALSY, NONE],
  },
  contains: { list: HOLDS, set: HOLDS, map: HOLDS },
  empty: {
    unknown: ["None", "0", "[]", '""'],
    object: ["None"],
    nothing: ["None"],
    text: ['""', "None"],
    list: ["[]", "None"],
    set: ["set()"],
    map: ["{}", "None"],
  },
  single: "[$1]",
  fallback: "$1 or $2",
  wrappers: {
    unknown: ["str($1)", "int($1)", "list($1)", "len($1)", "abs($1)", "float($1)", "bool($1)"],
    integer: ["abs($1)", "int($1)", "str($1)", "float($1)", "round($1)"],
    float: ["abs($1)", "int($1)", "round($1)", "str($1)"],
    text: ["$1.strip()", "$1.lower()", "$1.upper()", "int($1)", "len($1)", "$1[1:]", "$1[:-1]"],
    list: [
      "list($1)",
      "sorted($1)",
      "len($1)",
      "reversed($1)",
      "$1[1:]",
      "$1[:-1]",
      "$1[::-1]",
      "set($1)",
      "tuple($1)",
    ],
    set: ["sorted($1)", "list($1)", "set($1)", "len($1)"],
    map: ["dict($1)", "$1.items()", "$1.values()", "len($1)"],
  },
  updates: {
    list: ["$1.append($2)", "$1.pop()", "$1.sort()", "$1.reverse()", "$1.clear()", "$1.extend($2)", "$1.remove($2)"],
    set: ["$1.add($2)", "$1.discard($2)", "$1.clear()"],
    map: ["$1.clear()", "$1.pop($2, None)"],
  },
  siblings: [
    "any all",
    "min max",
    "min max sum len",
    "floor ceil trunc",
    "int float round",
    "str repr",
    "list tuple set sorted",
    "sorted reversed",
    "sort reverse",
    "append extend",
    "append appendleft",
    "pop popleft",
    "get pop setdefault",
    "add update",
    "add remove discard",
    "keys values items",
    "union intersection difference",
    "issubset issuperset",
    "startswith endswith",
    "strip lstrip rstrip",
    "lower upper title capitalize",
    "split rsplit",
    "partition rpartition",
    "find rfind index",
    "index rindex",
    "ljust rjust center",
    "removeprefix removesuffix",
    "isdigit isalpha isalnum isspace",
    "islower isupper",
    "encode decode",
    "match search fullmatch",
    "copy deepcopy",
    "isinstance issubclass",
    "bisect_left bisect_right",
    "heappush heappop",
    "sin cos tan",
    "log log2 log10",
    "load loads",
    "dump dumps",
    "ValueError TypeError KeyError IndexError AttributeError",
  ],
  variants,
};

function variants(node: Node, source: string): Variant[] {
  const { role, type, text, parts, parent } = node;
  if (role === "index" && parts.key && parts.key.type !== "slice" && node.children.length === 2) {
    const object = source.slice(node.start, source.lastIndexOf("[", parts.key.start));
    return ["", ", 0"].map((rest) => ({ text: `${object}.get(${parts.key?.text}${rest})`, guards: true }));
  }
  if (type === "yield") {
    if (node.children[0]?.type === "expression_list") return [];
    return [{ text: text.replace(/^yield( from)? /, (_, from) => (from ? "yield " : "yield from ")) }];
  }
  const mayWait = role === "call" && !node.outer && enclosing(node, "function")?.text.startsWith("async");
  return mayWait ? [{ text: parent?.parts.object === node ? `(await ${text})` : `await ${text}` }] : [];
}
