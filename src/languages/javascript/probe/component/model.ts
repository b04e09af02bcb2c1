import type { StepResult } from "../../../../model/case.ts";
import { mapChildren, type Shape, type Value } from "../../../../model/value.ts";

/** An exported component or hook. */
export interface Unit {
  kind: "component" | "hook";
  target: number;
  exported: string;
  /** It is rendered inside the file's providers. */
  isWrapped: boolean;
  /** For a hook: what each function of its result takes, by its key. The empty key is the result itself. */
  actions: Record<string, Shape[]>;
}

/** What DOM libraries lack, and projects commonly add. */
export const BROWSER_APIS = ["ResizeObserver", "IntersectionObserver", "matchMedia", "scrollIntoView"];

/** What the probe needs to render a file's components and hooks. */
export interface Rendering {
  dom: { name: "jsdom" | "happy-dom"; path: string };
  /** Those of `BROWSER_APIS` that a set-up file gives the tests. */
  supplied: string[];
  units: Unit[];
  /** The texts that the source's markup spells out, whose absence can be asserted. */
  texts: string[];
  /** All the texts that the source spells out, wherever they stand. */
  literals: string[];
  /** Which of the bundle's modules is the harness, which exports Testing Library, React and the providers. */
  harness: number;
}

/** A query of Testing Library's. `nth` is set where it finds several elements. */
export interface Locator {
  by: "Role" | "LabelText" | "PlaceholderText" | "Text";
  text: string;
  name?: string;
  nth?: number;
}

/** One call of `fireEvent`. */
export interface Gesture {
  event: string;
  on: Locator;
  /** What is typed or chosen, or the key that is pressed. */
  value?: string;
  /** The event goes to the form around the element. */
  isOnForm?: boolean;
}

/** An operation names a control by its place, which outlasts a change of props. This says what it came to. */
export interface ScreenResult extends StepResult {
  gestures?: Gesture[];
}

/** Stands for a prop that must be an element. It is rendered as a button with this label. */
export const ELEMENT: Value = { t: "opaque", type: "ReactElement" };
export const ELEMENT_LABEL = "Open";
export const ELEMENT_STEP = -1;

/** Turns each element into a reference, which the probe and the printer then fill in. */
export function withElementRefs(value: Value): Value {
  return value.t === "opaque" && value.type === "ReactElement"
    ? { t: "ref", step: ELEMENT_STEP }
    : mapChildren(value, withElementRefs);
}

/** Replaces each recording callback, in the one order in which the probe, the printer and the titles count them. */
export function mapRecorders(value: Value, name: string, change: (name: string, isAsync: boolean) => Value): Value {
  if (value.t === "record")
    return { ...value, fields: value.fields.map(([field, inner]) => [field, mapRecorders(inner, field, change)]) };
  if (value.t === "callback" && value.does === "records") return change(name, value.async ?? false);
  // What `useNavigate` gives is `navigate`.
  const given = name.replace(/^use([A-Z])/, (_, first: string) => first.toLowerCase());
  return mapChildren(value, (inner) => mapRecorders(inner, given, change));
}

export function eventInit({ event, value }: Gesture): object | undefined {
  if (value === undefined) return undefined;
  return event === "change" ? { target: { value } } : { key: value };
}
