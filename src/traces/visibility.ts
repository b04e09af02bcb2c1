import type { Element } from "./markup.ts";

interface Rule {
  /** The classes and the id that an element needs, as `.name` and `#name`. */
  needs: string[];
  hides: boolean;
  rank: number;
}

const NEVER_SHOWN = /^(?:head|script|style|noscript|datalist|link|meta|base|title)$/;
const NAME = /[.#](?:[\w-]|\\.)+/g;
const IMPORTANT = 1e12;
const PER_NAME = 1e7;

/**
 * Tells whether an element is hidden. A trace holds no computed styles, so this follows `display` in the rules that
 * name classes or an id. A rule that depends on more, such as an ancestor or a media query, can show but never hide.
 */
export function hiddenBy(sheets: readonly string[]): (element: Element) => boolean {
  const rules = new Map<string, Rule[]>();
  for (const rule of sheets.flatMap(rulesOf).map((one, at) => ({ ...one, rank: one.rank + at }))) {
    const [first = ""] = rule.needs;
    if (!rules.get(first)?.push(rule)) rules.set(first, [rule]);
  }
  return ({ tag, attributes }) => {
    const { style = "", class: classes = "", id, hidden, type } = attributes;
    if (NEVER_SHOWN.test(tag) || hidden !== undefined || attributes["aria-hidden"] === "true") return true;
    if (tag === "template") return attributes.__playwright_shadow_root_ === undefined;
    if ((tag === "input" && type === "hidden") || (tag === "dialog" && attributes.open === undefined)) return true;
    if (/visibility: ?hidden/.test(style)) return true;
    const inline = displayIn(style);
    if (inline) return inline.hides;
    const names = [...classes.split(/\s+/).map((name) => `.${name}`), `#${id}`];
    const matching = names
      .flatMap((name) => rules.get(name) ?? [])
      .filter(({ needs }) => needs.every((name) => names.includes(name)));
    return matching.sort((a, b) => b.rank - a.rank)[0]?.hides ?? false;
  };
}

function displayIn(declarations: string): { hides: boolean; isImportant: boolean } | undefined {
  const [, value, important] = /(?<![\w-])display ?: ?([\w-]+)( ?!important)?/.exec(declarations) ?? [];
  return value ? { hides: value === "none", isImportant: important !== undefined } : undefined;
}

function rulesOf(sheet: string): Rule[] {
  const rules: Rule[] = [];
  const open: string[] = [];
  let text = "";
  for (const piece of sheet.replace(/\/\*[\s\S]*?(?:\*\/|$)/g, "").split(/([{}])/)) {
    if (piece === "{") open.push(text.slice(text.lastIndexOf(";") + 1).trim());
    else if (piece === "}") {
      const display = displayIn(text);
      const own = open.pop() ?? "";
      // A media query may be nested in the rule that it belongs to.
      const selectors = own.startsWith("@") ? (open.at(-1) ?? "") : own;
      const isConditional = own.startsWith("@") || open.some((outer) => !outer.startsWith("@layer"));
      if (display)
        rules.push(...selectors.split(",", 200).flatMap((one) => ruleOf(one.trim(), display, isConditional)));
    } else text = piece;
  }
  return rules;
}

function ruleOf(
  selector: string,
  { hides, isImportant }: { hides: boolean; isImportant: boolean },
  isConditional: boolean,
): Rule[] {
  const subject = selector.split(/[\s>+~]/).at(-1) ?? "";
  const names = subject.match(NAME) ?? [];
  const isPlain = !isConditional && names.join("") === selector;
  if (names.length === 0 || (hides && !isPlain) || /:(?:hover|before|after|:)/.test(subject)) return [];
  const weight = (selector.match(NAME) ?? []).reduce((sum, name) => sum + (name.startsWith("#") ? 100 : 1), 0);
  const needs = names.map((name) => name.replaceAll("\\", ""));
  return [{ needs, hides, rank: (isImportant ? IMPORTANT : 0) + weight * PER_NAME }];
}
