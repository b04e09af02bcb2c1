import type { Node } from "../../../model/outline.ts";

const PLAIN: readonly (readonly [type: RegExp, values: readonly string[]])[] = [
  [/^\(\)$/, ["()"]],
  [/^bool$/, ["false", "true"]],
  [/^[iu](?:\d+|size)$/, ["0", "1"]],
  [/^f(?:32|64)$/, ["0.0", "1.0"]],
  [/^char$/, ["' '"]],
  [/^&(?:'\w+ )?str$/, ['""']],
  [/^&(?:'\w+ )?\[[^;]*\]$/, ["&[]"]],
  [/^Option</, ["None"]],
  [/^(?:String$|(?:Vec|VecDeque|BTreeMap|BTreeSet)<)/, ["Default::default()"]],
  [/^(?:\w+::)?fmt::Result$|^fmt::Result$/, ["Ok(())"]],
];

/** What a function could return without doing its work, as far as its signature shows. */
export function standInsFor(fn: Node): readonly string[] {
  return valuesOf(fn.parts.type);
}

function valuesOf(type: Node | undefined): readonly string[] {
  if (!type) return ["()"];
  // Nothing else says which type hides behind `impl`.
  if (/\bimpl\b/.test(type.text)) return [];
  const plain = PLAIN.find(([pattern]) => pattern.test(type.text));
  if (plain) return plain[1];
  if (type.type === "tuple_type") {
    const items = type.children.map((item) => valuesOf(item)[0]);
    return items.includes(undefined) ? [] : [`(${items.join(", ")},)`];
  }
  if (/^(?:\w+::)*cmp::Ordering$/.test(type.text)) return [`${type.text}::Equal`];
  const success = /^(?:\w+::)*Result</.test(type.text) ? type.children.at(-1)?.children[0] : undefined;
  return success ? valuesOf(success).map((value) => `Ok(${value})`) : [];
}
