import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { FileSplices, Purpose } from "./description.ts";
import { PROBE_SOURCES } from "./toolchain.ts";

/** The name by which instrumented code knows the harness. probe/analyse and probe/trace agree. */
export const HOOK = "testloop_";

/** One file of the package, with the splices that are still believed to compile. */
export class SplicedFile {
  readonly path: string;
  readonly #plan: FileSplices;
  readonly #bytes: Buffer;
  readonly #dropped = new Set<number>();

  constructor(plan: FileSplices, bytes: Buffer) {
    this.path = plan.path;
    this.#plan = plan;
    this.#bytes = bytes;
  }

  forProbe(harness: string): string {
    const text = this.#apply(["guard", "count", "search"], `; import ${HOOK} "${harness}"`);
    return `${text}\nvar _ = ${HOOK}.Burn\n`;
  }

  async traced(hitsFile: string): Promise<string> {
    const tracer = await readFile(join(PROBE_SOURCES, "trace", "trace.go"), "utf8");
    const [, imports = "", rest = ""] = /import \(([^)]*)\)([\s\S]*)/.exec(tracer) ?? [];
    const text = this.#apply(["count"], `; import (${imports.trim().replace(/\s*\n\s*/g, "; ")})`);
    return text + rest.replace('"HITS_FILE"', () => JSON.stringify(hitsFile));
  }

  hollowed(): string {
    return this.#apply(["hollow"], "");
  }

  /** Gives up the most intrusive kind of splice on a line that does not compile. A guard is never given up. */
  dropAt(line: number): boolean {
    const there = [...(this.#plan.splices ?? []).entries()].filter(
      ([index, { firstLine, lastLine }]) => firstLine <= line && line <= lastLine && !this.#dropped.has(index),
    );
    for (const purpose of ["search", "count"]) {
      const suspects = there.filter(([, splice]) => splice.purpose === purpose);
      for (const [index] of suspects) this.#dropped.add(index);
      if (suspects.length > 0) return true;
    }
    return false;
  }

  #apply(purposes: readonly Purpose[], imports: string): string {
    const { importAt, splices = [], edits = [] } = this.#plan;
    const kept = edits.filter(
      ({ splice }) => !this.#dropped.has(splice) && purposes.includes(splices[splice]?.purpose ?? "guard"),
    );
    let [text, at] = ["", 0];
    for (const edit of [{ start: importAt, end: importAt, text: imports }, ...kept].sort((a, b) => a.start - b.start)) {
      text += this.#bytes.toString("utf8", at, edit.start) + edit.text;
      at = Math.max(at, edit.end);
    }
    return text + this.#bytes.toString("utf8", at);
  }
}
