// Turns the files that NODE_V8_COVERAGE left into Istanbul JSON for a project's own sources.
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { mergeProcessCovs, type ScriptCov } from "@bcoe/v8-coverage";
import { createCoverageMap } from "istanbul-lib-coverage";
import v8ToIstanbul from "v8-to-istanbul";
import { isInside } from "../../../system/files.ts";
import { isTestFile } from "../naming.ts";

/** What Node.js keeps of a file that a loader compiled. */
interface Compiled {
  data: { sources: string[] } | null;
  lineLengths?: number[];
}

const [raw = "", root = "", report = ""] = process.argv.slice(2);

function isSource(path: string): boolean {
  const own = relative(root, path);
  return isInside(path, root) && !/(?:^|[\\/])(?:node_modules|\.)/.test(own) && !isTestFile(own) && existsSync(path);
}

function sourcesOf(compiled: Compiled | undefined): Parameters<typeof v8ToIstanbul>[2] {
  if (!compiled?.data || !compiled.lineLengths) return undefined;
  const sources = compiled.data.sources.map((name) => (name.startsWith("file:") ? fileURLToPath(name) : name));
  // The compiled text is gone, and only the lengths of its lines matter.
  const source = compiled.lineLengths.map((length) => ".".repeat(length)).join("\n");
  return { source, sourceMap: { sourcemap: { ...compiled.data, sources } } } as ReturnType<typeof sourcesOf>;
}

async function convert(): Promise<void> {
  const compiled: Record<string, Compiled> = {};
  const processes = readdirSync(raw).map((name) => {
    const data = JSON.parse(readFileSync(join(raw, name), "utf8"));
    Object.assign(compiled, data["source-map-cache"]);
    const scripts: ScriptCov[] = data.result;
    return { result: scripts.filter(({ url }) => url.startsWith("file:") && isSource(fileURLToPath(url))) };
  });
  const map = createCoverageMap();
  for (const script of mergeProcessCovs(processes).result) {
    const converter = v8ToIstanbul(fileURLToPath(script.url), 0, sourcesOf(compiled[script.url]));
    await converter.load();
    converter.applyCoverage(script.functions);
    map.merge(converter.toIstanbul());
  }
  map.filter(isSource);
  mkdirSync(dirname(report), { recursive: true });
  writeFileSync(report, JSON.stringify(map));
}

void convert();
