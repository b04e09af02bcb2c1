// The tries of a retried test are one JSON text beside its result, so that nothing which counts results sees them.
import type { Try } from "../model/run.ts";
import type { History } from "./open.ts";
import { OUTCOMES } from "./schema.ts";

export interface StoredTry {
  outcome: Try["outcome"];
  durationMs?: number;
  signature?: string;
}

type Packed = [outcome: number, durationMs: number | null, signature: string | null];

const SINCE_VERSION = 2;

/** SQL for the tries of the failures named `table`, which an older schema lacks. */
export function triesColumn({ version }: History, table: string): string {
  return version >= SINCE_VERSION ? `${table}.tries` : "cast(null as text)";
}

export function packTries(tries: readonly StoredTry[]): string {
  return JSON.stringify(
    tries.map(
      ({ outcome, durationMs, signature }): Packed => [
        OUTCOMES.indexOf(outcome),
        durationMs ?? null,
        signature ?? null,
      ],
    ),
  );
}

export function unpackTries(text: string): StoredTry[] {
  return (JSON.parse(text) as Packed[]).map(([outcome, durationMs, signature]) => ({
    outcome: OUTCOMES[outcome] as Try["outcome"],
    durationMs: durationMs ?? undefined,
    signature: signature ?? undefined,
  }));
}
