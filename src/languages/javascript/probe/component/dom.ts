import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import { obstruct } from "../state.ts";
import type { Rendering } from "./model.ts";

/** As much of an element as the probe reads. The project's DOM library supplies the real thing. */
export interface Element {
  tagName: string;
  innerHTML: string;
  childNodes: Iterable<{ nodeType: number; textContent: string | null }>;
  previousElementSibling: Element | null;
  labels?: Iterable<Element> | null;
  value?: string;
  type?: string;
  checked?: boolean;
  disabled?: boolean;
  textContent: string | null;
  getAttribute(name: string): string | null;
  closest(selector: string): Element | null;
  querySelector(selector: string): Element | null;
  querySelectorAll(selector: string): Iterable<Element>;
}

interface Page {
  document: { body: Element; styleSheets: { length: number } };
  localStorage: { clear(): void };
  sessionStorage: { clear(): void };
  Element: { prototype: object };
  XMLHttpRequest: { prototype: object };
  getComputedStyle(element: Element, pseudo?: string): unknown;
  addEventListener(type: string, listener: (event: { error: unknown; preventDefault(): void }) => void): void;
}

const URL_OF_PAGE = "http://localhost:3000/";
const FRAME_MS = 16;
/** Node has these too, but a DOM accepts only its own. */
const OVERRIDDEN = /^(\w*Event|EventTarget|FormData|File|Blob|navigator|\w+Storage)$/;

export const page = {} as { window: Page; errors: unknown[] };

/** Makes the project's DOM global, as its runner would. It loads before the guards, since it is not under test. */
export async function installDom({ dom: { name, path }, supplied }: Rendering): Promise<void> {
  const library = name === "jsdom" ? createRequire(path)(path) : await import(pathToFileURL(path).href);
  const window: Page =
    name === "jsdom"
      ? new library.JSDOM("<!doctype html>", { url: URL_OF_PAGE, virtualConsole: new library.VirtualConsole() }).window
      : new library.Window({ url: URL_OF_PAGE });
  Object.assign(page, { window, errors: [] });
  if (name === "jsdom") rememberStyles(window);
  takeOverWaiting(window);
  supply(window, supplied);
  const names = [window, Object.getPrototypeOf(window)].flatMap((owner) => Object.getOwnPropertyNames(owner));
  for (const key of [...names, "addEventListener", "removeEventListener", "dispatchEvent"]) {
    if (key.startsWith("_") || (key in globalThis && !OVERRIDDEN.test(key))) continue;
    const value: unknown = Reflect.get(window, key);
    const isMethod = typeof value === "function" && /^[a-z]/.test(key);
    Object.defineProperty(globalThis, key, {
      value: isMethod ? value.bind(window) : value,
      writable: true,
      configurable: true,
    });
  }
  // An error in an event's handler is reported here, and not thrown to whoever fired the event.
  window.addEventListener("error", (event) => {
    page.errors.push(event.error);
    event.preventDefault();
  });
  Object.assign(globalThis, { window, IS_REACT_ACT_ENVIRONMENT: true });
}

/** Stands in for the mocks of a set-up file, which do nothing as a rule. The runner has the last word. */
function supply(window: Page, names: readonly string[]): void {
  const nothing = (): void => {};
  const inert = (...methods: string[]): object => Object.fromEntries(methods.map((method) => [method, nothing]));
  function Observer(): object {
    return inert("observe", "unobserve", "disconnect");
  }
  const listeners = inert("addListener", "removeListener", "addEventListener", "removeEventListener");
  for (const name of names) {
    if (name === "scrollIntoView") Reflect.set(window.Element.prototype, name, nothing);
    else if (name === "matchMedia") Reflect.set(window, name, () => ({ matches: false, ...listeners }));
    else Reflect.set(window, name, Observer);
  }
}

/** The page's timers are the probe's, and its requests are refused before they start. */
function takeOverWaiting(window: Page): void {
  const refuse = (): never => {
    obstruct("effect", "uses the network");
    throw new Error("testloop does not allow this: uses the network");
  };
  Object.assign(window.XMLHttpRequest.prototype, { send: refuse });
  for (const name of ["setTimeout", "clearTimeout", "setInterval", "clearInterval"])
    Reflect.set(window, name, (...args: unknown[]) => Reflect.get(globalThis, name)(...args));
  Object.assign(window, {
    fetch: refuse,
    WebSocket: new Proxy(class {}, { construct: refuse }),
    requestAnimationFrame: (callback: (time: number) => void) => setTimeout(callback, FRAME_MS, 0),
    cancelAnimationFrame: (timer: NodeJS.Timeout) => clearTimeout(timer),
  });
}

/** jsdom matches its whole style sheet for each question, which would be most of the cost of a query by role. */
function rememberStyles(window: Page): void {
  const compute = window.getComputedStyle.bind(window);
  const known = new Map<string, unknown>();
  window.getComputedStyle = (element) => {
    const sheets = window.document.styleSheets.length;
    const attributes = ["style", "hidden", "type", "open", ...(sheets > 0 ? ["class"] : [])];
    const key = JSON.stringify([sheets, element.tagName, attributes.map((name) => element.getAttribute(name))]);
    if (!known.has(key)) known.set(key, compute(element));
    return known.get(key);
  };
}

export function resetPage(): void {
  const { window } = page;
  page.errors = [];
  window.document.body.innerHTML = "";
  window.localStorage.clear();
  window.sessionStorage.clear();
}
