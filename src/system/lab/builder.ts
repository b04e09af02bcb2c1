// Builds test programs with counters or with candidates. What the compiler rejects is left out of the next round.
import { type Context, timeLeftMs } from "../../model/context.ts";
import type { Candidate, TrialResult, Workshop } from "../../model/repair.ts";
import { contains, edited, type Insertion, type Layout, type Span, type Variant, type Woven, weave } from "./schema.ts";
import type { Fault, Location, Program, Toolkit } from "./toolkit.ts";

const MOST_ROUNDS = 12;

type Excuse = NonNullable<TrialResult["excuse"]>;

/** The code that an error is about: a variant, or the original's, in a function or not. */
type Owner = { path: string; variant?: Variant; home?: Span };

export class Builder {
  /** Of the candidates of the batch that cannot run, by id. */
  readonly excuses = new Map<number, Excuse>();
  readonly #workshop: Workshop;
  readonly #toolkit: Toolkit;
  readonly #variants = new Map<number, Variant>();
  /** What the copy holds, by the user's path. */
  readonly #woven = new Map<string, Woven>();
  /** The functions and files that take no instrumentation. */
  readonly #spared = new Set<Span | string>();
  #numbers = new Map<Variant, number>();
  #built = new Set<Program>();

  constructor(workshop: Workshop, toolkit: Toolkit) {
    this.#workshop = workshop;
    this.#toolkit = toolkit;
  }

  /** Gives the errors that are left where the programs cannot be built. */
  async withCounters(programs: readonly Program[], context: Context): Promise<Fault[]> {
    for (let round = 1; ; round++) {
      await this.#write([], true);
      const faults = await this.#toolkit.build(programs, context);
      if (faults.length === 0 || round === MOST_ROUNDS || timeLeftMs(context) === 0) return faults;
      if (this.#toolkit.retreat?.(faults)) continue;
      const before = new Set(this.#spared);
      for (const { path, home } of faults.flatMap(({ places }) => this.#ownerOf(places[0]) ?? []))
        this.#spared.add(home && !before.has(home) ? home : path);
      if (this.#spared.size === before.size) return faults;
    }
  }

  async admit(candidates: readonly Candidate[]): Promise<void> {
    this.excuses.clear();
    this.#variants.clear();
    this.#built.clear();
    for (const candidate of candidates) {
      const { id, path, edit } = candidate;
      const layout = this.#spared.has(path) ? undefined : this.#toolkit.layouts.get(path);
      const home = layout?.homes.find((one) => contains(one, edit));
      const sites = layout && home && !this.#spared.has(home) ? layout.sitesOf(edit) : [];
      const body = sites.at(-1);
      if (!layout || !body) this.excuses.set(id, "unswitchable");
      // A stray bracket or quote would have the compiler blame the alternatives that follow it.
      else if (isLopsided(layout.text, candidate) && !(await this.#toolkit.parses(edited(layout.text, body, edit))))
        this.excuses.set(id, "invalid");
      else this.#variants.set(id, { candidate, sites });
    }
  }

  /** The value of the switch that runs a candidate in the last build. */
  numberOf({ id }: Candidate): number | undefined {
    const variant = this.#variants.get(id);
    return variant && this.#numbers.get(variant);
  }

  /** Afterwards each candidate of the batch has a number or an excuse, unless the deadline has passed. */
  async withCandidates(wanted: readonly Program[], context: Context): Promise<void> {
    const left = (): Variant[] => [...this.#variants.values()];
    if (wanted.every((one) => this.#built.has(one))) return;
    const programs = [...new Set([...this.#built, ...wanted])];
    this.#built.clear();
    for (let round = 1; left().length > 0; round++) {
      await this.#write(left(), false);
      const faults = await this.#toolkit.build(programs, context);
      if (faults.length === 0) {
        this.#built = new Set(programs);
        return;
      }
      this.#numbers.clear();
      if (timeLeftMs(context) === 0) return;
      if (round === MOST_ROUNDS || !this.#prune(faults, left()))
        for (const one of left()) this.#drop(one, "unswitchable");
    }
  }

  /** Says whether the next round will differ. */
  #prune(faults: readonly Fault[], variants: readonly Variant[]): boolean {
    const blamed = new Map<Variant, boolean>();
    const troubled = new Map<Span | string, Owner>();
    for (const { places, causes = [], wantsRoom = false } of faults) {
      const variantsAt = (all: Location[]): Variant[] => all.flatMap((one) => this.#ownerOf(one)?.variant ?? []);
      const [guilty] = [causes, places.slice(0, 1), places].map(variantsAt).filter(({ length }) => length > 0);
      for (const variant of guilty ?? []) blamed.set(variant, wantsRoom && (blamed.get(variant) ?? true));
      const owner = guilty ? undefined : this.#ownerOf(places[0]);
      if (owner) troubled.set(owner.home ?? owner.path, owner);
    }
    let hasChanged = false;
    for (const { path, home } of troubled.values()) {
      const there = variants.filter(
        ({ candidate }) => candidate.path === path && (!home || contains(home, candidate.edit)),
      );
      hasChanged ||= there.length > 0;
      this.#separate(there, blamed);
    }
    for (const [variant, wantsRoom] of blamed) {
      if (wantsRoom && variant.sites[0]?.isContagious) this.#widen(variant, 1);
      else this.#drop(variant, "invalid");
    }
    return hasChanged || blamed.size > 0;
  }

  /** The original no longer compiles beside these variants, so the errors within them may be each other's doing. */
  #separate(variants: readonly Variant[], blamed: Map<Variant, boolean>): void {
    const contagious = variants.filter(({ sites }) => sites[0]?.isContagious);
    const narrow = variants.filter(({ sites }) => sites.length > 1);
    if (narrow.length === 0 && variants.some((variant) => blamed.has(variant))) return;
    for (const variant of variants) blamed.delete(variant);
    if (contagious.length > 0) for (const variant of contagious) this.#widen(variant, 1);
    else if (narrow.length > 0) for (const variant of narrow) this.#widen(variant, variant.sites.length - 1);
    else for (const variant of variants) this.#drop(variant, "unswitchable");
  }

  #widen(variant: Variant, steps: number): void {
    variant.sites = variant.sites.slice(steps);
    if (variant.sites.length === 0) this.#drop(variant, "unswitchable");
  }

  #drop({ candidate }: Variant, excuse: Excuse): void {
    this.#variants.delete(candidate.id);
    this.excuses.set(candidate.id, excuse);
  }

  #ownerOf(place: Location | undefined): Owner | undefined {
    for (const [path, { owners }] of this.#woven) {
      if (place?.file !== this.#workshop.locate(path)) continue;
      const owner = owners[place.line - 1] ?? -1;
      if (typeof owner !== "number") return { path, variant: owner };
      const homes = this.#toolkit.layouts.get(path)?.homes;
      return { path, home: homes?.find(({ start, end }) => start <= owner && owner <= end) };
    }
    return undefined;
  }

  async #write(variants: readonly Variant[], hasCounters: boolean): Promise<void> {
    this.#numbers = new Map();
    for (const [path, layout] of this.#toolkit.layouts) {
      const own = variants.filter(({ candidate }) => candidate.path === path);
      const insertions = this.#spared.has(path) ? [] : this.#insertionsOf(layout, hasCounters);
      const woven = weave(layout.text, insertions, own, this.#numbers);
      if (woven.text !== this.#woven.get(path)?.text) await this.#workshop.write(path, woven.text);
      this.#woven.set(path, woven);
    }
  }

  #insertionsOf({ homes, imports, fuel, counters }: Layout, hasCounters: boolean): Insertion[] {
    const spared = homes.filter((home) => this.#spared.has(home));
    const isAllowed = ({ at }: Insertion): boolean => !spared.some((home) => contains(home, { start: at, end: at }));
    return [...[...fuel, ...(hasCounters ? counters : [])].filter(isAllowed), ...imports];
  }
}

function isLopsided(text: string, { edit }: Candidate): boolean {
  const balance = (piece: string): string => {
    const times = (mark: string): number => piece.split(mark).length - 1;
    const pairs = [
      ["(", ")"],
      ["[", "]"],
      ["{", "}"],
      ["/*", "*/"],
    ] as const;
    return [...pairs.map(([open, close]) => times(open) - times(close)), times('"') % 2, times("`") % 2].join();
  };
  return balance(text.slice(edit.start, edit.end)) !== balance(edit.text);
}
