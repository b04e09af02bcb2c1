import { clip } from "../model/text.ts";
import { type Element, elementsOf, isSecretField, VALUE } from "./markup.ts";
import { MASK } from "./secrets.ts";

const pairs = (text: string): Map<string, string> =>
  new Map(text.split(" ").map((pair) => [pair.replace(/:.*/, ""), pair.replace(/.*:/, "")]));

/** `tag:role`, or one word where the two are the same. */
const ROLES = pairs(
  "article aside:complementary button dialog fieldset:group details:group footer:contentinfo form h1:heading " +
    "h2:heading h3:heading h4:heading h5:heading h6:heading header:banner iframe img li:listitem main nav:navigation " +
    "ol:list ul:list option p:paragraph progress:progressbar output:status select:combobox summary:button table td:cell " +
    "textarea:textbox th:columnheader tr:row",
);
const INPUT_ROLES = pairs(
  "button submit:button reset:button image:button file:button checkbox radio range:slider number:spinbutton search:searchbox",
);
const NAMED_BY_CONTENT = /^(?:button|link|heading|option|tab|menuitem\w*|checkbox|radio|switch|columnheader|tooltip)$/;
const INLINE = /^(?:a|abbr|b|code|em|i|mark|small|span|strong|sub|sup|time|u)$/;
const FIELD = /^(?:input|select|textarea)$/;
const ARIA_STATES = ["checked", "disabled", "expanded", "selected", "pressed", "invalid", "busy"];
const MAX_TEXT = 160;

interface Reading {
  isHidden(element: Element): boolean;
  mask(text: string): string;
}

/** Something with a role, or a run of text. */
type Item = string | { head: string; items: Item[] };

function roleOf({ tag, attributes: { role, type = "", href, alt } }: Element): string | undefined {
  const given = role?.trim().split(" ", 1)[0];
  if (given) return /^(?:none|presentation|generic)$/.test(given) ? undefined : given;
  if (tag === "a") return href === undefined ? undefined : "link";
  if (tag === "input") return INPUT_ROLES.get(type.toLowerCase()) ?? "textbox";
  return tag === "img" && alt === "" ? undefined : ROLES.get(tag);
}

function statesOf({ tag, attributes }: Element): string[] {
  const native: Record<string, boolean> = {
    checked: attributes.__playwright_checked_ === "true",
    selected: attributes.__playwright_selected_ === "true",
    disabled: attributes.disabled !== undefined,
  };
  const states = ARIA_STATES.filter((state) => native[state] || attributes[`aria-${state}`] === "true");
  return /^h[1-6]$/.test(tag) ? [...states, `level=${tag.slice(1)}`] : states;
}

/** A document's roles, names, states and text, a line each, in the notation of Playwright's ARIA snapshots. */
export function outlineOf(root: Element, reading: Reading): string[] {
  return new Outliner(root, reading).lines();
}

class Outliner {
  private readonly root: Element;
  private readonly reading: Reading;
  private readonly byId = new Map<string, Element>();
  private readonly labels = new Map<Element, Element>();

  constructor(root: Element, reading: Reading) {
    this.root = root;
    this.reading = reading;
    const all = [...elementsOf(root)];
    for (const element of all) if (element.attributes.id) this.byId.set(element.attributes.id, element);
    for (const label of all.filter(({ tag }) => tag === "label")) {
      const field =
        this.byId.get(label.attributes.for ?? "") ?? [...elementsOf(label)].find(({ tag }) => FIELD.test(tag));
      if (field) this.labels.set(field, label);
    }
  }

  lines(): string[] {
    const print = (item: Item, indent: string): string[] => {
      if (typeof item === "string") return [`${indent}- text: ${item}`];
      const [only] = item.items;
      if (item.items.length === 1 && typeof only === "string") return [`${indent}- ${item.head}: ${only}`];
      const inner = item.items.flatMap((one) => print(one, `${indent}  `));
      return [`${indent}- ${item.head}${inner.length > 0 ? ":" : ""}`].concat(inner);
    };
    return this.joined(this.itemsOf(this.root)).flatMap((item) => print(item, ""));
  }

  private tidy(text: string): string {
    return clip(this.reading.mask(text).replace(/\s+/g, " ").trim(), MAX_TEXT);
  }

  /** Texts that stand side by side become one. */
  private joined(items: readonly Item[]): Item[] {
    const runs: Item[] = [];
    for (const item of items) {
      const last = runs.at(-1);
      if (typeof item === "string" && typeof last === "string") runs[runs.length - 1] = last + item;
      else runs.push(item);
    }
    const lines = (text: string): string[] => text.split("\0").map((line) => this.tidy(line));
    return runs.flatMap((run): Item[] => (typeof run === "string" ? lines(run).filter(Boolean) : [run]));
  }

  private itemsOf(node: Element | string): Item[] {
    if (typeof node === "string") return [node];
    if (this.reading.isHidden(node)) return [];
    const role = roleOf(node);
    const inner = (): Item[] => shownChildren(node).flatMap((child) => this.itemsOf(child));
    // The zero character marks the edges of a block, where a run of text ends.
    if (!role) return INLINE.test(node.tag) ? inner() : ["\0", ...inner(), "\0"];
    const name = this.tidy(this.nameOf(node, role));
    const head = [role, name && JSON.stringify(name), ...statesOf(node).map((state) => `[${state}]`)];
    const items = NAMED_BY_CONTENT.test(role) ? [] : this.joined(heldBy(node) ?? inner());
    return role === "paragraph" && items.length === 0 ? [] : [{ head: head.filter(Boolean).join(" "), items }];
  }

  private nameOf(element: Element, role: string): string {
    const { tag, attributes } = element;
    const labellers = attributes["aria-labelledby"]?.split(" ", 10).flatMap((id) => this.byId.get(id) ?? []) ?? [];
    const label = this.labels.get(element);
    return (
      labellers.map((one) => this.textOf(one)).join(" ") ||
      attributes["aria-label"] ||
      (label && this.textOf(label)) ||
      (NAMED_BY_CONTENT.test(role) && this.textOf(element).trim()) ||
      (tag === "input" && role === "button" && attributes.value) ||
      (attributes.alt ?? attributes.title ?? attributes.placeholder ?? "")
    );
  }

  private textOf({ children }: Element): string {
    const texts = children.map((child) => {
      if (typeof child === "string") return child;
      if (FIELD.test(child.tag) || this.reading.isHidden(child)) return "";
      const text = child.attributes["aria-label"] ?? child.attributes.alt ?? this.textOf(child);
      return INLINE.test(child.tag) ? text : ` ${text} `;
    });
    return texts.join("");
  }
}

function shownChildren({ tag, attributes, children }: Element): Element["children"] {
  const isClosed = tag === "details" && attributes.open === undefined;
  return isClosed ? children.filter((child) => typeof child !== "string" && child.tag === "summary") : children;
}

function heldBy({ tag, attributes }: Element): string[] | undefined {
  if (tag !== "input" && tag !== "textarea") return undefined;
  const value = attributes[VALUE] ?? attributes.value ?? "";
  return [value && isSecretField(attributes) ? MASK : value];
}
