import type { Operation } from "../../../../model/case.ts";
import { type Shape, str } from "../../../../model/value.ts";
import { type Element, page } from "./dom.ts";

const MOST_OFFERS = 24;
const TEXT_FIELDS =
  "textarea,input:not([type=checkbox]):not([type=radio]):not([type=submit]):not([type=button]):not([type=hidden]):not([type=file])";
const SUBMITS = "button[type=submit],input[type=submit],button:not([type])";
/** What goes in a field, by its type or name. */
const SAMPLES: [RegExp, string][] = [
  [/e-?mail/i, "ada@example.com"],
  [/password/i, "Correct-horse-1"],
  [/^(number|range)|amount|price|quantity|\bage\b/i, "42"],
  [/^date /, "2024-03-15"],
  [/^url|website|image/i, "https://example.com/"],
  [/^tel|phone/i, "5550100123"],
  [/name/i, "Lovelace"],
];

/** One event on one element. */
export interface Move {
  event: string;
  element: Element;
  value?: string;
  isOnForm?: boolean;
}

/** Something that a user can do to the screen. */
export interface Control {
  op: Pick<Operation, "path" | "takes">;
  moves(text: string | undefined): Move[];
}

/** React keeps an element's props on it, which is the only place that says what it listens to. */
function listens(element: Element, handler: string): boolean {
  const key = Object.keys(element).find((name) => name.startsWith("__reactProps$"));
  return key !== undefined && typeof Reflect.get(element, key)?.[handler] === "function";
}

/** The later items of a list do what the first two do. */
function isRepeat(element: Element): boolean {
  return Boolean(element.closest("li,tr")?.previousElementSibling?.previousElementSibling);
}

/** Of buttons that look the same, such as one for each card, the first stands for all. */
function withoutTwins(elements: readonly Element[]): Element[] {
  const looks = elements.map((element) =>
    element.tagName === "BUTTON" ? `${element.innerHTML} ${nameOf(element)} ${element.getAttribute("class")}` : element,
  );
  const isTwin = (at: number, other: number): boolean =>
    other < at && looks[other] === looks[at] && elements[other]?.closest("form") === elements[at]?.closest("form");
  return elements.filter((_, at) => !elements.some((_, other) => isTwin(at, other)));
}

function nameOf(field: Element): string {
  return ["name", "id", "aria-label", "placeholder"].map((name) => field.getAttribute(name) ?? "").join(" ");
}

function sampleFor(field: Element): string {
  return SAMPLES.find(([pattern]) => pattern.test(`${field.type} ${nameOf(field)}`))?.[1] ?? "Some sample text";
}

function oneOf(texts: readonly string[]): Shape {
  return { k: "union", options: texts.map((text) => ({ shape: { k: "const", value: str(text) }, weight: 1 })) };
}

function choicesOf(select: Element): string[] {
  return [...select.querySelectorAll("option")]
    .map(({ value }) => value ?? "")
    .filter((value) => value !== select.value);
}

/** Filling a whole form is one operation, since a search would seldom get every field right in turn. */
function fillAndSubmit(form: Element): Move[] {
  const fields = [...form.querySelectorAll(`${TEXT_FIELDS},select`)].filter(({ disabled }) => !disabled);
  const typing = fields
    .filter(({ value }) => value === "")
    .map((element) => ({
      event: "change",
      element,
      value: element.tagName === "SELECT" ? (choicesOf(element)[0] ?? "") : sampleFor(element),
    }));
  const button = form.querySelector(SUBMITS);
  if (button) return [...typing, { event: "click", element: button }];
  return fields[0] ? [...typing, { event: "submit", element: fields[0], isOnForm: true }] : [];
}

export function controlsOnScreen(): Control[] {
  const { body } = page.window.document;
  const all = (selector: string): Element[] =>
    [...body.querySelectorAll(selector)].filter(
      (element) => !element.disabled && !isRepeat(element) && !element.closest("[aria-hidden=true]"),
    );
  const elements = all("*");
  const native = new Set(all(`form button,form input[type=submit],input[type=checkbox],input[type=radio]`));
  const hearing = (handler: string): Element[] => elements.filter((element) => listens(element, handler));
  const each = (event: string, found: Element[], takes?: (element: Element) => Shape): Control[] =>
    withoutTwins(found).map((element, index) => ({
      op: { path: [event, String(index)], takes: takes ? [takes(element)] : [] },
      moves: (value) => [{ event, element, value }],
    }));
  const fields = [...all(TEXT_FIELDS), ...all("select").filter((select) => choicesOf(select).length > 0)];
  return [
    ...all("form").map((form, index) => ({
      op: { path: ["submit", String(index)], takes: [] },
      moves: () => fillAndSubmit(form),
    })),
    ...each(
      "click",
      elements.filter((element) => native.has(element) || listens(element, "onClick")),
    ),
    ...each("change", fields, (field) =>
      field.tagName === "SELECT" ? oneOf(choicesOf(field)) : { k: "str", name: nameOf(field).trim().split(" ")[0] },
    ),
    ...each("keyDown", hearing("onKeyDown"), () => oneOf(["Enter", "Escape"])),
    ...each("doubleClick", hearing("onDoubleClick")),
    ...each("blur", hearing("onBlur")),
    ...each("mouseEnter", hearing("onMouseEnter")),
  ].slice(0, MOST_OFFERS);
}
