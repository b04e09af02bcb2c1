import type { Observation, ProbeRequest } from "../model/case.ts";
import type { Probe } from "./probe.ts";

/** A smaller batch is done before a second process would have been woken. */
const LEAST_TO_SPLIT = 12;

/**
 * Two probes in the same surroundings, so that two cores execute cases. There are always two, and a batch is always
 * cut at the same place, so the machine has no say in the result.
 */
export class Lanes {
  readonly #probes: readonly [Probe, Probe];
  readonly #queues: Promise<unknown>[] = [Promise.resolve(), Promise.resolve()];
  readonly #waiting = [0, 0];

  constructor(first: Probe, second: Probe) {
    this.#probes = [first, second];
  }

  /** As `Probe.run`. Calls may overlap. */
  async run(requests: readonly ProbeRequest[], until: number): Promise<Observation[]> {
    if (requests.length < LEAST_TO_SPLIT) {
      const isFree = requests.every(({ fresh }) => fresh);
      return this.#send(isFree && (this.#waiting[1] ?? 0) < (this.#waiting[0] ?? 0) ? 1 : 0, requests, until);
    }
    const middle = requests.length >> 1;
    const rest = requests.slice(middle).map((request, at) => (at === 0 ? { ...request, fresh: true } : request));
    const [head, tail] = await Promise.all([
      this.#send(0, requests.slice(0, middle), until),
      this.#send(1, rest, until),
    ]);
    return head.length < middle ? head : [...head, ...tail];
  }

  #send(lane: 0 | 1, requests: readonly ProbeRequest[], until: number): Promise<Observation[]> {
    if (requests.length === 0) return Promise.resolve([]);
    const count = (change: number): void => {
      this.#waiting[lane] = (this.#waiting[lane] ?? 0) + change;
    };
    count(1);
    const answered = (this.#queues[lane] ?? Promise.resolve()).then(() => this.#probes[lane].run(requests, until));
    this.#queues[lane] = answered.catch(() => {}).then(() => count(-1));
    return answered;
  }
}
