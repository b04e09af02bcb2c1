// Remembers the edits that failed, so that a second call on the same code gets further.
import { createHash } from "node:crypto";
import { appendFile, readFile } from "node:fs/promises";
import { join } from "node:path";
import { cacheFolder } from "../../system/scratch.ts";
import { identityOf, type Option } from "./options.ts";

export interface Memory {
  has(option: Option): boolean;
  add(refuted: readonly Option[]): Promise<void>;
}

/** `state` is all that is known to decide a trial: the sources, the tests, and which of them are to pass. */
export async function memoryOf(state: readonly string[]): Promise<Memory> {
  const path = join(await cacheFolder(), `repair-${digest(state.join("\0"))}`);
  const known = new Set((await readFile(path, "latin1").catch(() => "")).split("\n"));
  const keyOf = (option: Option): string => digest(identityOf(option));
  return {
    has: (option) => known.size > 1 && known.has(keyOf(option)),
    async add(refuted) {
      const fresh = refuted.map(keyOf).filter((key) => !known.has(key));
      await appendFile(path, fresh.map((key) => `${key}\n`).join("")).catch(() => {});
    },
  };
}

function digest(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 16);
}
