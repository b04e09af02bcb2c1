import type { Operation } from "../../../model/case.ts";
import { isObject, isPlainObject } from "./encode.ts";
import { type Manifest, targetIn } from "./manifest.ts";

const marks = new WeakMap<object, number | undefined>();

function targetOf(candidate: unknown): number | undefined {
  if (typeof candidate !== "function") return undefined;
  if (!marks.has(candidate)) marks.set(candidate, targetIn(Function.prototype.toString.call(candidate)));
  return marks.get(candidate);
}

/** A class, or a function written to be called with `new`. */
function isConstructor(candidate: object): boolean {
  const { prototype, name } = candidate as { prototype?: object; name: string };
  const text = Function.prototype.toString.call(candidate);
  if (/^class\b/.test(text)) return true;
  return (
    isObject(prototype) && /^[A-Z]/.test(name) && (Object.keys(prototype).length > 0 || /\bthis\.\w+ =/.test(text))
  );
}

/** The functions of the source file that its exports lead to, and the constructors of the helpers. */
export function entriesOf(modules: readonly unknown[], manifest: Manifest): Operation[] {
  const entries = manifest.routes.map(
    ({ target, exported }): Operation => ({ target, how: "call", path: exported, module: 0 }),
  );
  const taken = new Set<unknown>();
  walkExports(modules[0], (value, path) => {
    const target = targetOf(value);
    if (target === undefined || taken.has(value) || manifest.targets[target]?.hidden) return;
    taken.add(value);
    const made = isConstructor(value) ? (value as { name: string }).name : undefined;
    entries.push({ target, how: made === undefined ? "call" : "new", path, module: 0, makes: made });
  });
  for (const { module, className, target } of manifest.helpers) {
    walkExports(modules[module], (value, path) => {
      if (typeof value !== "function" || value.name !== className || taken.has(value)) return;
      taken.add(value);
      entries.push({ target, how: "new", path, module, makes: className });
    });
  }
  return entries;
}

/** Visits a module's exports breadth first, so that each is met under its shortest name, and `default` last. */
function walkExports(exports: unknown, visit: (value: object, path: string[]) => void): void {
  const queue: [unknown, string[]][] = [[exports, []]];
  const seen = new Set<unknown>();
  for (const [value, path] of queue) {
    if (!isObject(value) || seen.has(value) || path.length > 3 || seen.size > 2000) continue;
    seen.add(value);
    // A router holds handlers, which only a request may call.
    if (typeof value === "function" && "handle" in value && "route" in value) continue;
    visit(value, path);
    const isInstance = typeof value !== "function" && !isPlainObject(value) && Object.getPrototypeOf(value) !== null;
    const names = [value, ...(isInstance ? [Object.getPrototypeOf(value)] : [])]
      .flatMap((owner) => Object.getOwnPropertyNames(owner))
      .filter(
        (name) =>
          !/^(_|(prototype|constructor|caller|arguments)$)/.test(name) || (path.length === 0 && /^_[a-z]/i.test(name)),
      )
      .sort((a, b) => Number(a === "default") - Number(b === "default"));
    for (const name of names) {
      try {
        // Only a module's own getters are bindings. Others are code.
        const { get } = Object.getOwnPropertyDescriptor(value, name) ?? {};
        if (!get || path.length === 0) queue.push([Reflect.get(value, name), [...path, name]]);
      } catch {
        // A getter that throws exports nothing.
      }
    }
  }
}

/** The functions of the source file that can be called on a result. */
export function offersOf(value: unknown, manifest: Manifest, madeBy: number): Operation[] {
  if (!isObject(value) || Array.isArray(value) || ArrayBuffer.isView(value)) return [];
  const offers: Operation[] = [];
  const offer = (code: unknown, how: Operation["how"], path: string[]): void => {
    const target = targetOf(code);
    if (target !== undefined && !manifest.targets[target]?.hidden) offers.push({ target, how, path });
  };
  if (typeof value === "function" && !isConstructor(value)) offer(value, "call", []);
  const names = new Set(["constructor"]);
  for (
    let owner: object | null = value;
    owner && owner !== Object.prototype && owner !== Function.prototype;
    owner = Object.getPrototypeOf(owner)
  ) {
    for (const [name, property] of Object.entries(Object.getOwnPropertyDescriptors(owner))) {
      if (names.has(name) || name.startsWith("_")) continue;
      names.add(name);
      offer(property.value, "call", [name]);
      offer(property.get, "get", [name]);
      offer(property.set, "set", [name]);
    }
  }
  if (value instanceof TransformStream) offers.push({ target: madeBy, how: "pipe", path: [] });
  return offers;
}
