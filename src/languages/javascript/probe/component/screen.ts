import { str, type Value } from "../../../../model/value.ts";
import type { Sighting } from "../describe.ts";
import { type Element, page } from "./dom.ts";
import type { Locator } from "./model.ts";

/** The queries of the project's own Testing Library. */
export type Queries = Record<
  `queryAllBy${Locator["by"]}`,
  (container: Element, text: string, options?: object) => Element[]
>;

const LONGEST_TEXT = 120;
const MOST_SIGHTINGS = 80;
/** The roles that tags have by themselves, the most telling first. */
const ROLES: Record<string, string> = {
  dialog: "dialog",
  heading: "h1,h2,h3,h4,h5,h6",
  button: "button,input[type=submit],input[type=button]",
  link: "a[href]",
  textbox: "input,textarea",
  searchbox: "input[type=search]",
  spinbutton: "input[type=number]",
  slider: "input[type=range]",
  checkbox: "input[type=checkbox]",
  radio: "input[type=radio]",
  combobox: "select",
  img: "img",
  navigation: "nav",
  listitem: "li",
  row: "tr",
};
/** Their number says more than their names. */
const COUNTED = ["listitem", "row"];
const ATTRIBUTES = ["href", "src", "aria-expanded", "aria-pressed", "aria-checked", "aria-current", "aria-invalid"];

/** React's `useId` counts on from one case to the next. */
const MADE_ID = /:r\w+:|«r\w+»|_r_\w+?_/g;
const MOST_SURVEYS = 500;

/** By markup: the place and role of each element that has one. Queries by role are half the cost of a case. */
const surveyed = new Map<string, [number, Locator][]>();

function tidy(text: string | null): string {
  return (text ?? "").trim().replace(/\s+/g, " ");
}

/** The text that a query by text compares. */
function ownText(element: Element): string {
  return tidy([...element.childNodes].map((node) => (node.nodeType === 3 ? node.textContent : "")).join(""));
}

/** What is on the screen at one moment, as Testing Library's queries see it. */
export class Screen {
  readonly #queries: Queries;
  readonly #body = page.window.document.body;
  readonly #roles = new Map<Element, Locator>();

  constructor(queries: Queries) {
    this.#queries = queries;
    const elements = [...this.#body.querySelectorAll("*")];
    const markup = this.#body.innerHTML
      .replace(/ value="[^"]*"(?![^<>]*type="(submit|button))/g, "")
      .replace(MADE_ID, "");
    const known = surveyed.get(markup);
    for (const [at, locator] of known ?? []) this.#roles.set(elements[at] as Element, locator);
    if (known) return;
    this.#survey(queries);
    if (surveyed.size === MOST_SURVEYS) surveyed.clear();
    surveyed.set(
      markup,
      [...this.#roles].map(([element, locator]) => [elements.indexOf(element), locator]),
    );
  }

  #survey(queries: Queries): void {
    const explicit = [...this.#body.querySelectorAll("[role]")].map((element) => element.getAttribute("role") ?? "");
    const implicit = Object.keys(ROLES).filter((role) => this.#body.querySelector(ROLES[role] ?? ""));
    for (const role of new Set([...explicit, ...implicit])) {
      if (!/^(?!none|presentation)[a-z]+$/.test(role)) continue;
      const names = new Map<Element, string>();
      const note = (name: string, element: Element): boolean => Boolean(names.set(element, name));
      // Names are asked of hidden elements too, which the query then leaves out.
      for (const element of queries.queryAllByRole(this.#body, role, { name: note })) {
        const name = names.get(element) ?? "";
        const isTelling = name !== "" && name.length <= LONGEST_TEXT && !COUNTED.includes(role);
        this.#roles.set(element, { by: "Role", text: role, name: isTelling ? name : undefined });
      }
    }
  }

  /** The query that a person would find the element by. */
  locate(element: Element): Locator | undefined {
    const role = this.#roles.get(element);
    // Behind a modal dialog, or otherwise out of a user's reach.
    if (!role && element.closest("[aria-hidden=true],[hidden]")) return undefined;
    const [label] = element.labels ?? [];
    const others: Locator[] = [
      { by: "LabelText", text: tidy(element.getAttribute("aria-label") ?? label?.textContent ?? "") },
      { by: "PlaceholderText", text: tidy(element.getAttribute("placeholder")) },
      { by: "Text", text: ownText(element) },
    ];
    for (const locator of role?.name ? [role] : [...others, ...(role ? [role] : [])]) {
      if (locator.text === "" || locator.text.length > LONGEST_TEXT) continue;
      const found = this.#find(locator);
      if (found.includes(element)) return found.length > 1 ? { ...locator, nth: found.indexOf(element) } : locator;
    }
    return undefined;
  }

  /** What a test can assert. A path is what is asked, then the query. `expected` are texts that may be missing. */
  sightings(expected: readonly string[]): Sighting[] {
    if (this.#body.querySelector("div")?.innerHTML === "" && [...this.#body.childNodes].length === 1)
      return [{ path: ["empty"], value: { t: "bool", v: true } }];
    const texts = [...this.#body.querySelectorAll(":not(script):not(style)")].map(ownText);
    const roles = [...this.#roles.values()];
    const shown = [...new Set(texts)].filter(
      (text) => text !== "" && text.length <= LONGEST_TEXT && !roles.some(({ name }) => name === text),
    );
    const byText = (text: string): Sighting =>
      countOf({ by: "Text", text }, texts.filter((other) => other === text).length);
    const byRole = (locator: Locator): Sighting => countOf(locator, this.#find(locator).length);
    const all = [
      ...roles.filter(({ text }) => text === "heading").map(byRole),
      ...shown.map(byText),
      ...roles.map(byRole),
      ...[...this.#body.querySelectorAll("input,textarea,select,button,a,img,[role]")].flatMap((element) =>
        this.#stateOf(element),
      ),
    ];
    const distinct = [...new Map(all.map((sighting) => [JSON.stringify(sighting.path), sighting])).values()];
    const missing = expected.filter((text) => !texts.includes(text)).map((text) => ({ ...byText(text), weak: true }));
    return [...distinct.slice(0, MOST_SIGHTINGS), ...missing];
  }

  /** Whether nothing answers the query of an earlier sighting any more. */
  lacks([asked, by, text, name]: Sighting["path"]): boolean {
    return asked === "count" && this.#find({ by, text, name: name || undefined } as Locator).length === 0;
  }

  #find({ by, text, name }: Locator): Element[] {
    if (by !== "Role") return this.#queries[`queryAllBy${by}`](this.#body, text);
    return [...this.#roles].flatMap(([element, role]) =>
      role.text === text && (name === undefined || role.name === name) ? [element] : [],
    );
  }

  #stateOf(element: Element): Sighting[] {
    const on = this.locate(element);
    if (!on || (on.nth ?? 0) > 2) return [];
    const about = (asked: string, value: Value, weak: boolean): Sighting => ({
      path: [asked, on.by, on.text, on.name ?? "", on.nth ?? -1],
      value,
      weak,
    });
    const { disabled, checked = false, value = "", type = "", tagName } = element;
    const isBox = /^(checkbox|radio)$/.test(type);
    const holdsText = /^(INPUT|TEXTAREA|SELECT)$/.test(tagName) && !isBox && !/^(submit|button|file)$/.test(type);
    return [
      ...(disabled === undefined ? [] : [about("disabled", { t: "bool", v: disabled }, !disabled)]),
      ...(isBox ? [about("checked", { t: "bool", v: checked }, !checked)] : []),
      ...(holdsText ? [about("value", str(value), value === "")] : []),
      ...ATTRIBUTES.flatMap((name) => {
        const text = element.getAttribute(name);
        // The address of a bundled picture is the runner's own making.
        const isOurs = text === null || text.length > LONGEST_TEXT || (name === "src" && text.startsWith("/"));
        return isOurs ? [] : [about(name, str(text), text === "false")];
      }),
    ];
  }
}

/** The value holds the text once for each element, so that the search can tell a garbled one. */
function countOf({ by, text, name = "" }: Locator, times: number): Sighting {
  return { path: ["count", by, text, name], value: { t: "list", items: Array(times).fill(str(name || text)) } };
}
