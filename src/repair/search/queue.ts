// Hands out edits by rank. Making a line's edits takes time, so it waits until they could be next.
import type { Memory } from "./memory.ts";
import { type Draft, identityOf, type Lead, leadsFrom, type Material, type Option } from "./options.ts";

/** No edit costs less. */
const LEAST_COST = 0.5;
/** How long one batch may wait for the edits of more lines. */
const DRAFTING_MS = 800;

export class Queue {
  readonly #leads: Lead[];
  readonly #memory: Memory;
  readonly #known = new Set<string>();
  #ready: Option[] = [];
  /** What failed in an earlier call goes last, and is not dropped: a fixture or a package may have changed since. */
  #stale: Option[] = [];

  constructor(material: Material, memory: Memory) {
    const { first, leads } = leadsFrom(material);
    this.#leads = leads;
    this.#memory = memory;
    this.#add(first);
  }

  get isEmpty(): boolean {
    return this.#leads.length + this.#ready.length + this.#stale.length === 0;
  }

  /** The edits that are made and untried. */
  get size(): number {
    return this.#ready.length;
  }

  get hasLeads(): boolean {
    return this.#leads.length > 0;
  }

  /** No untried edit ranks better. */
  get bestRank(): number {
    return Math.min(this.#ready[0]?.rank ?? Number.POSITIVE_INFINITY, this.#leadRank());
  }

  take(most: number): Option[] {
    const until = Date.now() + DRAFTING_MS;
    const isWanted = (): boolean => {
      const last = this.#ready[most - 1];
      return !last || (this.#leadRank() < last.rank && Date.now() < until);
    };
    while (this.hasLeads && isWanted()) this.#add(this.#leads.shift()?.drafts() ?? []);
    return (this.#ready.length > 0 ? this.#ready : this.#stale).splice(0, most);
  }

  giveBack(options: readonly Option[]): void {
    this.#ready = [...options, ...this.#ready].sort((a, b) => a.rank - b.rank);
  }

  /** An id that no edit has. */
  newId(): number {
    return this.#known.add(`id ${this.#known.size}`).size;
  }

  #leadRank(): number {
    return (this.#leads[0]?.cost ?? Number.POSITIVE_INFINITY) + LEAST_COST;
  }

  #add(drafts: readonly Draft[]): void {
    const fresh: Option[] = [];
    for (const draft of drafts) {
      const identity = identityOf(draft);
      if (this.#known.has(identity)) continue;
      const option = { ...draft, path: draft.file.path, id: this.#known.add(identity).size };
      (this.#memory.has(option) ? this.#stale : fresh).push(option);
    }
    this.giveBack(fresh);
  }
}
