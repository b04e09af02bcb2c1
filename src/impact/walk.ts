import type { Widening } from "../model/links.ts";
import { isInert, isUnder } from "./kinds.ts";
import type { Part, Web } from "./web.ts";

/** How the walk came to a name. */
export interface Step {
  /** The next name on the way to the change. A changed file has none. */
  next?: string;
  /** Why, where something on the way is no import: "package.json is a manifest". */
  reason?: string;
  typesOnly?: boolean;
}

export interface Widened extends Widening {
  file: string;
  /** The tests under its folder that it selects. */
  tests: string[];
}

/**
 * A walk from changed files back to what uses them. Imports go first, so that a chain is a real and a shortest one
 * wherever there is one. Then come broad tests and widenings, and last what is reached through types alone.
 */
export class Walk {
  readonly steps = new Map<string, Step>();
  readonly widened: Widened[] = [];
  private readonly web: Web;
  private readonly changed: ReadonlySet<string>;
  private readonly order: string[] = [];
  private readonly typed: [string, Step][] = [];
  private readonly foldersSeen = new Set<string>();
  private readonly wideningsSeen = new Set<string>();
  private followed = 0;
  private spread = 0;

  constructor(web: Web, changed: readonly string[], inTypesAlone: ReadonlySet<string> = new Set()) {
    this.web = web;
    this.changed = new Set(changed);
    for (const path of changed) {
      if (inTypesAlone.has(path)) this.typed.push([path, { typesOnly: true }]);
      else this.reach(path, {});
    }
  }

  /** Gives each test as it is reached. The walk goes only as far as it is read. */
  *tests(): Generator<string> {
    for (;;) {
      const name = this.order[this.followed];
      if (name !== undefined) {
        this.followed++;
        if (this.web.tests.has(name)) yield name;
        this.follow(name);
      } else if (this.spread < this.order.length) {
        this.spreadFrom(this.order[this.spread++] as string);
      } else if (this.typed.length > 0) {
        for (const [user, step] of this.typed.splice(0)) this.reach(user, step);
      } else return;
    }
  }

  /** The files from a name that was reached to the change. */
  chain(start: string): string[] {
    const chain: string[] = [];
    for (let name: string | undefined = start; name !== undefined; name = this.steps.get(name)?.next) {
      if (this.web.files.has(name)) chain.push(name);
    }
    return chain;
  }

  private reach(name: string, step: Step): void {
    if (this.steps.has(name)) return;
    this.steps.set(name, step);
    this.order.push(name);
  }

  private follow(name: string): void {
    const step = { ...this.steps.get(name), next: name };
    for (const { from, typesOnly } of this.web.users.get(name) ?? []) {
      if (typesOnly && !step.typesOnly) this.typed.push([from, { ...step, typesOnly }]);
      else this.reach(from, step);
    }
  }

  private spreadFrom(file: string): void {
    if (!this.web.files.has(file)) return;
    const step = { ...this.steps.get(file), next: file };
    for (const part of this.web.parts) {
      const widening = part.graph.widen(file, this.changed.has(file));
      if (widening) this.widen(file, widening, part, step);
    }
    if (isInert(file) || this.web.tests.get(file)?.language.isTestFile(file)) return;
    for (let folder = file; folder !== ""; ) {
      folder = folder.slice(0, Math.max(0, folder.lastIndexOf("/")));
      if (this.foldersSeen.has(folder)) return;
      this.foldersSeen.add(folder);
      for (const broad of this.web.broad.get(folder) ?? []) {
        this.reach(broad.file, { ...step, reason: `${broad.file} ${broad.reason}` });
      }
    }
  }

  private widen(file: string, widening: Widening, part: Part, from: Step): void {
    const { folder, testsOnly } = widening;
    // Which language a data file serves is a guess, so it counts for all.
    const isShared = !this.web.parts.some(({ scanned }) => scanned.has(file));
    const key = [folder, testsOnly, isShared || part.language.id].join("\0");
    if (this.wideningsSeen.has(key)) return;
    this.wideningsSeen.add(key);
    const step = { ...from, reason: `${file} ${widening.reason}` };
    const tests = [...this.web.tests].flatMap(([test, owner]) =>
      (isShared || owner === part) && isUnder(test, folder) ? [test] : [],
    );
    if (!from.typesOnly) this.widened.push({ ...widening, file, tests });
    for (const test of tests) this.reach(test, step);
    if (!testsOnly) for (const path of part.scanned.keys()) if (isUnder(path, folder)) this.reach(path, step);
  }
}
