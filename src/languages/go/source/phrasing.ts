import { lineage, type Node } from "../../../model/outline.ts";
import { formsByType, type Phrasing } from "../../../model/phrasing.ts";

const NIL = ["$1 == nil", "$1 != nil"] as const;
const EMPTY = ["len($1) == 0", "len($1) > 0"] as const;
const INTEGER = /^(?:u?int\d*|uintptr|byte|rune|time\.Duration)$/;

export const phrasing: Phrasing = {
  checks: "types",
  refusesUnused: true,
  formOf: formsByType({
    fixed: "import_declaration package_clause type_declaration slice_type array_type map_type channel_type",
    effect: "expression_statement defer_statement go_statement",
    slice: "slice_expression",
    operand: "type_assertion_expression type_conversion_expression",
    tuple: "expression_list",
    field: "field_declaration",
  }),
  isStatement: ({ type }) => /_(?:statement|declaration)$/.test(type) && !type.includes("parameter"),
  isCondition(node) {
    const arm = node.parent?.type === "expression_list" ? node.parent.parent : node.parent;
    const isValue = arm?.parts.value === node || (arm !== node.parent && arm?.parts.value === node.parent);
    return arm?.type === "expression_case" && isValue && !arm.parent?.parent?.parts.value;
  },
  isTight,
  canAssign: (before) => !/\bconst\b/.test(before),

  kinds: [
    [INTEGER, "integer"],
    [/^float\d+$/, "float"],
    [/^bool$/, "boolean"],
    [/^string$/, "text"],
    [/^\[/, "list"],
    [/^map\[/, "map"],
    [/^func\b/, "function"],
    [/^(?:\*|error$)/, "option"],
    [/^(?:any|interface\{\})$/, undefined],
  ],
  plainType: (written) => written.replace(/^\((?:\w+ )?([^,]*)\)$/, "$1"),
  elementOf: (type) => (type === "string" ? "byte" : /^(?:map)?\[[^\]]*\](.+)$/.exec(type)?.[1]),
  typeWritten({ type, parts, children }) {
    if (type === "composite_literal") return parts.type?.text;
    if (type === "type_assertion_expression") return children[1]?.text;
    if (type === "type_conversion_expression") return children[0]?.text;
    const callee = parts.callee?.text ?? "";
    if (callee === "errors.New") return "error";
    if (callee === "make") return parts.arguments?.children[0]?.text;
    return INTEGER.test(callee) || /^(?:string|float\d+)$/.test(callee) ? callee : undefined;
  },
  results: {
    int: "len cap copy Len Index IndexByte IndexRune IndexAny LastIndex Count Compare RuneLen RuneCount RuneCountInString",
    float64: "Floor Ceil Abs Sqrt Pow",
    bool: "Contains ContainsRune ContainsAny HasPrefix HasSuffix Equal EqualFold Is IsSpace IsDigit IsLetter IsZero",
    string: "String Sprintf Sprint Itoa Error",
    error: "Errorf",
  },
  methods: {},

  precedence: ["||", "&&", "== != < <= > >=", "+ - | ^", "* / % << >> & &^"],
  families: [["&", "&^"]],
  words: { and: "&&", or: "||", equal: "==", unequal: "!=", true: "true", false: "false", while: "for", end: "" },
  not: "!$1",
  through: [":"],
  guard: ["if $1 {", "}"],
  steps: ["$1++", "$1--"],
  half: "$1 / 2",
  clamps: ["min($1, $2)", "max($1, $2)"],
  length: { list: "len($1)", text: "len($1)", map: "len($1)" },
  absent: {
    unknown: [NIL],
    option: [NIL],
    function: [NIL],
    text: [['$1 == ""', '$1 != ""']],
    list: [EMPTY],
    map: [EMPTY, NIL],
  },
  contains: {},
  empty: { unknown: ["nil"], option: ["nil"], text: ['""'], list: ["nil"], map: ["nil"] },
  wrappers: {
    text: ["strings.TrimSpace($1)", "strings.ToLower($1)", "strings.ToUpper($1)", "$1[1:]"],
    float: ["math.Abs($1)", "math.Round($1)", "math.Floor($1)"],
    list: ["$1[1:]", "$1[:len($1)-1]"],
  },
  updates: { list: ["$1 = append($1, $2)", "$1 = $1[1:]", "$1 = $1[:0]"], map: ["delete($1, $2)"] },
  siblings: [
    "min max",
    "Min Max",
    "len cap",
    "Floor Ceil Round Trunc",
    "HasPrefix HasSuffix Contains",
    "TrimPrefix TrimSuffix",
    "Trim TrimLeft TrimRight",
    "TrimLeft TrimPrefix",
    "TrimRight TrimSuffix",
    "Index LastIndex",
    "IndexByte LastIndexByte",
    "ToLower ToUpper",
    "IsLower IsUpper",
    "IsDigit IsLetter IsSpace",
    "Split SplitAfter",
    "Before After Equal",
    "Front Back",
    "PushFront PushBack",
    "Next Prev",
    "Lock RLock",
    "Unlock RUnlock",
    "BigEndian LittleEndian",
    "PathEscape QueryEscape",
    "Millisecond Second Minute Hour",
    "Sin Cos Tan",
  ],
  variants({ type, text, parent }) {
    // A declaration in an inner block hides the variable that it was meant to set.
    const mayHide = type === "short_var_declaration" && parent?.parent?.role !== "function";
    return mayHide && parent?.type !== "for_clause" ? [{ text: text.replace(":=", "=") }] : [];
  },
};

/** gofmt drops the spaces inside subscripts, comparisons and lists of several values. */
function isTight(node: Node): boolean {
  for (const { role, type, operator, children } of lineage(node.parent)) {
    if (role === "index" || type === "slice_expression") return true;
    if (role === "binary" && /[<>=]|&&|\|\|/.test(operator ?? "")) return true;
    if (type === "argument_list" && children.length > 1) return true;
    if (role === "block") break;
  }
  return false;
}
