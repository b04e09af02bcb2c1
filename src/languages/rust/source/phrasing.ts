import type { Node } from "../../../model/outline.ts";
import { type Form, formsByType, lastTypeArgument, type Phrasing, type Variant } from "../../../model/phrasing.ts";

const EMPTY = ["$1.is_empty()", "!$1.is_empty()"] as const;
const CONTAINS = ["$1.contains(&$2)", "!$1.contains(&$2)"] as const;
const NUMBER = /[iu](?:8|16|32|64|128|size)$|f(?:32|64)$/;
const CAREFUL: Readonly<Record<string, string>> = { "-": "saturating_sub", "+": "saturating_add", "%": "rem_euclid" };

const formByType = formsByType({
  fixed: `use_declaration attribute_item inner_attribute_item macro_definition struct_item enum_item type_item
    shorthand_field_initializer scoped_type_identifier generic_type lifetime`,
  effect: "expression_statement",
  tokens: "token_tree",
  pattern: "tuple_struct_pattern struct_pattern tuple_pattern slice_pattern or_pattern range_pattern captured_pattern",
  range: "range_expression",
  operand: "try_expression macro_invocation",
  cast: "type_cast_expression",
  tuple: "tuple_expression",
  field: "field_declaration",
  match: "let_condition let_chain",
});

export const phrasing: Phrasing = {
  checks: "types",
  // After a cast, `<` opens the type's arguments. `vec!` is no part of its list, and must not be left without one.
  illegal: /\bas \w+ <<? |\bvec![^[]/,
  formOf,
  isStatement: ({ parent }) => parent?.type === "block",
  canAssign: (before) => /\bmut\s+$/.test(before),

  kinds: [
    [/^[iu](?:\d+|size)$/, "integer"],
    [/^f\d+$/, "float"],
    [/^bool$/, "boolean"],
    [/^char$/, "character"],
    [/^(?:str|String)$/, "text"],
    [/^\[|^Vec(?:Deque)?\b/, "list"],
    [/^\w*Set\b/, "set"],
    [/^\w*Map\b/, "map"],
    [/^Option\b/, "option"],
    [/^(?:impl |dyn )?[Ff]n(?:Mut|Once)?\(/, "function"],
    [/^_$/, undefined],
  ],
  plainType: (written) => written.replace(/^&(?:'\w+ )?(?:mut )?/, ""),
  elementOf: (type) => /^\[([^;]*)(?:;.*)?\]$/.exec(type)?.[1] ?? lastTypeArgument(type),
  typeWritten({ type, role, text, parts, children }) {
    if (type === "type_cast_expression") return children[1]?.text;
    if (type === "struct_expression") return children[0]?.text;
    if (role === "literal") return /^b'/.test(text) ? "u8" : /^\d/.test(text) ? NUMBER.exec(text)?.[0] : undefined;
    if (text === "None" || parts.callee?.text === "Some") return "Option";
    return /^(\w+)::(?:new|with_capacity|from|default)$/.exec(parts.callee?.text ?? "")?.[1];
  },
  results: {
    usize: "len capacity count len_utf8",
    bool: "is_empty is_some is_none is_ok is_err contains contains_key starts_with ends_with any all is_ascii_digit",
    String: "to_string to_lowercase to_uppercase",
    str: "trim as_str trim_start trim_end",
    "[u8]": "as_bytes",
    Option:
      "get get_mut pop first last next find position checked_add checked_sub checked_mul checked_div strip_prefix",
  },
  methods: { option: "is_some is_none", list: "push" },

  precedence: ["||", "&&", "== != < <= > >=", "|", "^", "&", "<< >>", "+ -", "* / %"],
  families: [],
  words: { and: "&&", or: "||", equal: "==", unequal: "!=", true: "true", false: "false", while: "while", end: ";" },
  not: "!$1",
  through: ["..", "..="],
  guard: ["if $1 {", "}"],
  steps: ["$1 += 1", "$1 -= 1"],
  half: "$1 / 2",
  clamps: ["$1.min($2)", "$1.max($2)"],
  length: { list: "$1.len()", text: "$1.len()", set: "$1.len()", map: "$1.len()" },
  absent: { option: [["$1.is_none()", "$1.is_some()"]], list: [EMPTY], text: [EMPTY], set: [EMPTY], map: [EMPTY] },
  contains: { list: CONTAINS, set: CONTAINS, map: ["$1.contains_key(&$2)", "!$1.contains_key(&$2)"] },
  empty: { option: ["None"], text: ['""', "String::new()"], list: ["Vec::new()"] },
  wrappers: {
    float: ["$1.abs()", "$1.round()", "$1.floor()", "$1.ceil()"],
    integer: ["$1.abs()"],
    character: ["$1.to_ascii_lowercase()", "$1.to_ascii_uppercase()"],
    text: ["$1.trim()", "$1.to_lowercase()"],
  },
  updates: {
    list: ["$1.push($2)", "$1.pop()", "$1.clear()", "$1.sort()", "$1.reverse()"],
    text: ["$1.clear()", "$1.pop()"],
    set: ["$1.insert($2)", "$1.remove(&$2)", "$1.clear()"],
    map: ["$1.remove(&$2)", "$1.clear()"],
  },
  siblings: [
    "any all",
    "min max",
    "min_by_key max_by_key",
    "min_by max_by",
    "MIN MAX",
    "floor ceil round trunc",
    "checked_add checked_sub checked_mul checked_div",
    "saturating_add saturating_sub saturating_mul",
    "wrapping_add wrapping_sub wrapping_mul",
    "wrapping_add saturating_add",
    "wrapping_sub saturating_sub",
    "is_some is_none",
    "is_ok is_err",
    "Less Greater Equal",
    "lt le gt ge",
    "first last",
    "next next_back last",
    "len capacity",
    "push_back push_front",
    "pop_back pop_front",
    "remove swap_remove",
    "skip take",
    "skip_while take_while filter",
    "find rfind",
    "position rposition",
    "split rsplit",
    "splitn rsplitn",
    "split_once rsplit_once",
    "starts_with ends_with contains",
    "strip_prefix strip_suffix",
    "trim trim_start trim_end",
    "trim_matches trim_start_matches trim_end_matches",
    "to_lowercase to_uppercase",
    "to_ascii_lowercase to_ascii_uppercase",
    "is_ascii_digit is_ascii_alphabetic is_ascii_alphanumeric is_ascii_hexdigit",
    "keys values",
    "sum product",
    "and or",
    "leading_zeros trailing_zeros",
    "to_be_bytes to_le_bytes",
    "from_be_bytes from_le_bytes",
    "from_secs from_millis from_micros from_nanos",
    "sin cos tan",
  ],
  variants,
};

function formOf(node: Node): Form | undefined {
  const { type, parent } = node;
  // The grammar takes `..=2` for an assignment to `..`.
  if (type === "range_expression" && parent?.parts.name === node) return "fixed";
  if (parent?.type === "macro_invocation" && type !== "token_tree") return "fixed";
  return parent?.role === "case" && parent.parts.value === node ? "pattern" : formByType(node);
}

function variants({ role, operator, text, parts: { left, right, callee }, parent }: Node): Variant[] {
  const method = role === "binary" && CAREFUL[operator ?? ""];
  if (method && left && right && /^(?:name|member|call|index)$/.test(left.role)) {
    return [{ text: `${left.text}.${method}(${right.text})`, guards: true }];
  }
  const name = callee?.parts.key?.text ?? "";
  if (name === "unwrap") return [{ text: text.replace(/unwrap\(\)$/, "unwrap_or_default()"), guards: true }];
  const isWalked = /^(?:iter|into_iter|chars|bytes)$/.test(name) && parent?.parts.key?.text !== "rev";
  return isWalked ? [{ text: `${text}.rev()` }, { text: `${text}.skip(1)` }] : [];
}
