// Turns the files that NODE_V8_COVERAGE left into Istanbul JSON for a project's own sources.
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { mergeProcessCovs, type ScriptCov } from "@bcoe/v8-coverage";
import { createCoverageMap, type FileCoverageData } from "istanbul-lib-coverage";
import v8ToIstanbul from "v8-to-istanbul";
import { isInside } from "../../../system/files.ts";
import { isTestFile } from "../naming.ts";

/** What Node.js keeps of a file that a loader compiled. */
interface Compiled {
  data: { sources: string[] } | null;
  lineLengths?: number[];
}

const [raw = "", root = "", report = "", all] = process.argv.slice(2);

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

/**
 * The converter takes a line for missed only when a missed block spans its indentation too, which a block that comes
 * through a source map never does.
 */
function markMissedLines({ path, branchMap, b, statementMap, s }: FileCoverageData): void {
  const lines = readFileSync(path, "utf8").split("\n");
  const missed = Object.entries(branchMap).flatMap(([id, { loc }]) => (b[id]?.[0] === 0 ? [loc] : []));
  const ids = new Map(Object.entries(statementMap).map(([id, { start }]) => [start.line, id]));
  for (const { start, end } of missed) {
    for (const line of [start.line, end.line]) {
      const text = lines[line - 1] ?? "";
      const fromStart = line > start.line || start.column <= text.search(/\S/);
      const toEnd = line < end.line || end.column >= text.trimEnd().length - 1;
      const id = ids.get(line);
      if (id && fromStart && toEnd) s[id] = 0;
    }
  }
}

/** The sources that no test loaded: those in `src`, or in another top folder that holds a loaded one. */
function unloaded(loaded: string[]): string[] {
  const tops = loaded.map((path) => relative(root, path).split(sep)).flatMap((parts) => parts.slice(0, -1).slice(0, 1));
  const known = new Set(loaded);
  const folders = [...new Set(["src", ...tops])].map((top) => join(root, top)).filter((folder) => existsSync(folder));
  return folders.flatMap(scriptsIn).filter((path) => !known.has(path) && isSource(path));
}

function scriptsIn(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return /^(?:node_modules$|__|\.)/.test(entry.name) ? [] : scriptsIn(path);
    return entry.isFile() && /(?<!\.d)\.[cm]?[jt]sx?$/.test(entry.name) ? [path] : [];
  });
}

async function neverRun(path: string): Promise<FileCoverageData[]> {
  const converter = v8ToIstanbul(path, 0, { source: readFileSync(path, "utf8") });
  await converter.load();
  const ranges = [{ startOffset: 0, endOffset: statSync(path).size, count: 0 }];
  converter.applyCoverage([{ functionName: "(empty-report)", ranges, isBlockCoverage: true }]);
  return Object.values(converter.toIstanbul());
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
    for (const file of Object.values(converter.toIstanbul()).filter(({ path }) => isSource(path))) {
      markMissedLines(file);
      map.addFileCoverage(file);
    }
  }
  for (const path of all ? unloaded(map.files()) : []) {
    for (const file of await neverRun(path).catch(() => [])) map.addFileCoverage(file);
  }
  mkdirSync(dirname(report), { recursive: true });
  writeFileSync(report, JSON.stringify(map));
}

void convert();
