// Puts back the state of modules and suites, so that no cache keeps another candidate's answers.
import { types } from "node:util";
import type { Keeper } from "./runtime.ts";

const MAX_OBJECTS = 20_000;
/** Most objects never change. After the first few times, only those that have are looked at each time. */
const THOROUGH_AT_FIRST = 8;
const OBJECTS_PER_RESTORE = 200;
const FUNCTION_KEYS = new Set<PropertyKey>(["length", "name", "arguments", "caller"]);
/** Streams, sockets, timers, mocks and DOM nodes are tied to things that cannot be put back. */
const LIVE_MARKS = ["_events", "_idleTimeout", "_isMockFunction", "nodeType"];

interface Saved {
  target: object;
  keys: PropertyKey[];
  /** Of the keys that hold plain values. */
  values: Map<PropertyKey, unknown>;
  /** The elements of an array or a set, or a map's keys and values in turn. */
  items?: unknown[];
}

export class Memory {
  readonly #variables: [Keeper, unknown[]][] = [];
  readonly #saved: Saved[] = [];
  readonly #changing = new Set<Saved>();
  #restores = 0;

  /** Saves what the keepers' variables lead to, and the properties of `shallow` objects. */
  constructor(keepers: readonly Keeper[], shallow: readonly object[]) {
    for (const keeper of keepers) attempt(() => this.#variables.push([keeper, keeper.read()]));
    const queue = new Set(this.#variables.flatMap(([, values]) => values).filter(isObject));
    for (const target of shallow) {
      queue.delete(target);
      this.#saved.push(save(target));
    }
    for (const target of queue) {
      if (this.#saved.length >= MAX_OBJECTS) break;
      if (!shallow.includes(target)) attempt(() => this.#visit(target, queue));
    }
  }

  #visit(target: object, queue: Set<object>): void {
    if (isLive(target)) return;
    const saved = save(target);
    if (typeof target !== "function" || saved.keys.length > 0) this.#saved.push(saved);
    for (const value of saved.values.values()) if (isObject(value)) queue.add(value);
    for (const value of saved.items ?? []) if (isObject(value)) queue.add(value);
  }

  restore(isLast = false): void {
    for (const [keeper, values] of this.#variables) keeper.write(values);
    const period = Math.ceil(this.#saved.length / OBJECTS_PER_RESTORE);
    const isThorough = isLast || ++this.#restores <= THOROUGH_AT_FIRST || this.#restores % period === 0;
    for (const saved of isThorough ? this.#saved : this.#changing) {
      if (isIntact(saved)) continue;
      this.#changing.add(saved);
      attempt(() => putBack(saved));
    }
  }
}

/** A variable may not be set yet, and an object may refuse to be read or changed. */
function attempt(action: () => unknown): void {
  try {
    action();
  } catch {}
}

function isObject(value: unknown): value is object {
  return typeof value === "function" || (typeof value === "object" && value !== null);
}

function isLive(target: object): boolean {
  if (types.isProxy(target) || types.isPromise(target) || types.isModuleNamespaceObject(target)) return true;
  return "globalThis" in target || LIVE_MARKS.some((mark) => mark in target);
}

function keysOf(target: object): PropertyKey[] {
  if (Array.isArray(target) || ArrayBuffer.isView(target)) return [];
  const keys = Reflect.ownKeys(target);
  return typeof target === "function" ? keys.filter((key) => !FUNCTION_KEYS.has(key)) : keys;
}

function itemsOf(target: object): unknown[] | undefined {
  if (Array.isArray(target)) return target;
  if (types.isSet(target)) return [...Set.prototype.values.call(target)];
  return types.isMap(target) ? [...Map.prototype.entries.call(target)].flat() : undefined;
}

function save(target: object): Saved {
  const keys = keysOf(target);
  const values = new Map<PropertyKey, unknown>();
  for (const key of keys) {
    const property = Reflect.getOwnPropertyDescriptor(target, key);
    if (property && "value" in property) values.set(key, property.value);
  }
  const items = itemsOf(target);
  return { target, keys, values, items: items && Array.prototype.slice.call(items) };
}

function isIntact({ target, keys, values, items }: Saved): boolean {
  if (keysOf(target).length !== keys.length) return false;
  for (const [key, value] of values) if (!Object.is(Reflect.get(target, key), value)) return false;
  const now = itemsOf(target) ?? [];
  return !items || (now.length === items.length && items.every((item, at) => Object.is(item, now[at])));
}

function putBack({ target, keys, values, items = [] }: Saved): void {
  const known = new Set(keys);
  for (const key of keysOf(target)) if (!known.has(key)) Reflect.deleteProperty(target, key);
  for (const [key, value] of values) Reflect.set(target, key, value);
  if (Array.isArray(target)) {
    target.length = 0;
    Object.assign(target, items).length = items.length;
  } else if (types.isSet(target)) {
    Set.prototype.clear.call(target);
    for (const item of items) Set.prototype.add.call(target, item);
  } else if (types.isMap(target)) {
    Map.prototype.clear.call(target);
    for (let at = 0; at < items.length; at += 2) Map.prototype.set.call(target, items[at], items[at + 1]);
  }
}
