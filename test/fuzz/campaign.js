import { readdirSync, readFileSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { UserError } from "../../src/model/errors.ts";
import { withZip } from "../../src/system/zip.ts";
import { damage, dice, pick } from "./damage.js";

const MOST_BYTES = 60_000;
const TRACE_EVENTS = /\.(?:trace|network|stacks)$/;

/** The small files under some folders, and the texts of their traces, each with the rest of its archive. */
export async function samplesIn(folders) {
  const samples = [];
  for (const folder of folders) {
    for (const name of readdirSync(folder, { recursive: true }).sort()) {
      const path = join(folder, name);
      const facts = statSync(path, { throwIfNoEntry: false });
      if (basename(name) === "trace.zip") samples.push(...(await withZip(path, traceSamples)));
      else if (facts?.isFile() && facts.size < MOST_BYTES) samples.push({ name, text: readFileSync(path, "utf8") });
    }
  }
  return samples;
}

async function traceSamples(zip) {
  const siblings = {};
  for (const name of zip.names.filter((one) => TRACE_EVENTS.test(one))) siblings[name] = await zip.head(name, 1e8);
  return Object.entries(siblings).map(([name, text]) => ({ name, text, siblings }));
}

/** Damaged samples without end. `attempt` reads one, and throws anything that is not a refusal. */
export async function* campaign(target, samples, seed, folder) {
  const own = [];
  for (const sample of samples) if (await target.takes(sample)) own.push(sample);
  const roll = dice(seed);
  while (own.length > 0) {
    const sample = pick(roll, own);
    const input = { ...sample, text: damage(sample.text, pick(roll, own).text, roll) };
    const attempt = async () => {
      try {
        await target.read(input, folder);
        return "read";
      } catch (error) {
        if (error instanceof UserError) return "refused";
        throw error;
      }
    };
    yield { input, attempt };
  }
}
