import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Point, Target } from "../../../model/generator.ts";
import { lineage, type Node } from "../../../model/outline.ts";
import { assetPath } from "../../../system/assets.ts";
import { FunctionInstrumenter } from "./functions.ts";
import { Hazards } from "./hazards.ts";
import { inserted, Plan, type Splice } from "./splices.ts";
import { standInsFor } from "./stand-ins.ts";
import { isConstFunction, modifiersOf, openingOf, productionNodes, treeOf } from "./tree.ts";

const RUNTIME = "testloop_rt";
const RUNTIME_SOURCES = assetPath("languages/rust/probe/runtime");
/** What our additions might be blamed for under a `deny`. No more, since allowing what a crate forbids is an error. */
const ALLOW = "#[allow(warnings, unused, unused_extern_crates)]";

/** Goes at the end of the crate's root file. */
export const RUNTIME_IMPORT = `\nextern crate ${RUNTIME};\n`;

/** The arguments with which rustc builds the runtime into a folder, and those with which it links a crate to it. */
export function runtimeBuild(folder: string, mayGoUnguarded = false): { args: string[]; link: string[] } {
  const library = join(folder, `lib${RUNTIME}.rlib`);
  const shape = ["--crate-name", RUNTIME, "--crate-type", "rlib", "--edition", "2021", "--cap-lints", "allow"];
  const options = ["-Copt-level=1", "-Ccodegen-units=1", ...(mayGoUnguarded ? ["--cfg", "unguarded"] : [])];
  return {
    args: [...shape, ...options, "-o", library, join(RUNTIME_SOURCES, "lib.rs")],
    link: ["--extern", `${RUNTIME}=${library}`, "-L", folder, "--cap-lints", "allow"],
  };
}

/** An error of the compiler's. It has a line if it is in the instrumented file. */
export interface Fault {
  line?: number;
  message: string;
}

/** One source file, with the splices that are still believed to compile. */
export class Instrumented {
  readonly points: Point[];
  readonly #text: string;
  readonly #plan: Plan;
  readonly #dropped = new Set<Splice>();
  readonly #failures = new Map<Node, number>();
  /** The `const fn`s that lose their `const`, without which they could not report. */
  #demoted: Set<Node>;

  constructor(text: string, plan: Plan, demoted: readonly Node[]) {
    this.points = plan.points;
    this.#text = text;
    this.#plan = plan;
    this.#demoted = new Set(demoted);
  }

  render(): string {
    let text = this.#text;
    for (const fn of this.#demoted) {
      const { start = 0, end = 0, text: words = "" } = modifiersOf(fn) ?? {};
      text = text.slice(0, start) + words.replace("const", "     ") + text.slice(end);
    }
    const isLive = (splice: Splice): boolean =>
      !this.#dropped.has(splice) && (!isConstFunction(splice.home) || this.#demoted.has(splice.home));
    return spliced(text, this.#plan, isLive, () => `crate::${RUNTIME}::`);
  }

  /** Gives up what may have caused the faults of one build, more of a function each time. False if nothing is left. */
  prune(faults: readonly Fault[]): boolean {
    const before = this.#dropped.size - this.#demoted.size;
    const aboutConst = faults.filter(({ message }) => /\bconst|\bstatics?\b/.test(message));
    const restores = aboutConst.length > 0 && this.#demoted.size > 0;
    if (restores) this.#demoted = new Set();
    const lines = faults.flatMap((fault) => (restores && aboutConst.includes(fault) ? [] : (fault.line ?? [])));
    for (const home of new Set(this.#plan.splices.map((splice) => splice.home))) {
      const own = lines.filter((line) => home.line <= line && line <= home.endLine);
      if (own.length > 0) for (const splice of this.#suspects(home, own)) this.#dropped.add(splice);
    }
    return this.#dropped.size - this.#demoted.size > before;
  }

  #suspects(home: Node, lines: readonly number[]): Splice[] {
    const failures = this.#failures.get(home) ?? 0;
    this.#failures.set(home, failures + 1);
    const live = this.#plan.splices.filter((splice) => splice.home === home && !this.#dropped.has(splice));
    const isThere = ({ line, endLine }: Splice): boolean => lines.some((at) => line <= at && at <= endLine);
    const searches = live.filter(({ purpose }) => purpose === "search");
    const counts = live.filter(({ purpose }) => purpose === "count");
    const circles = [
      searches.filter(isThere),
      [...searches, ...counts.filter(isThere)],
      [...searches, ...counts],
      live,
    ];
    return circles.slice(Math.min(failures, circles.length - 1)).find((circle) => circle.length > 0) ?? live;
  }
}

export async function instrument(text: string, targets: readonly Target[] = []): Promise<Instrumented> {
  const { plan, nodes } = await planFor(text);
  for (const point of plan.points) {
    const around = [...targets.entries()].filter(
      ([, { role, startLine, endLine }]) => role !== "helper" && startLine <= point.line && point.line <= endLine,
    );
    const [innermost] = around.sort(([, a], [, b]) => b.startLine - a.startLine);
    if (innermost) point.target = innermost[0];
  }
  return new Instrumented(text, plan, needlesslyConst(nodes));
}

/** Another file of the crate, with guards alone. */
export async function fuelled(text: string): Promise<string> {
  const { plan } = await planFor(text);
  const isLive = ({ purpose, home }: Splice): boolean => purpose === "guard" && !isConstFunction(home);
  return spliced(text, plan, isLive, () => `crate::${RUNTIME}::`);
}

/** See `Subject.traced`. A `const fn` reports nothing. */
export async function traced(hitsFile: string, text: string): Promise<string> {
  const { plan, nodes } = await planFor(text);
  const isLive = ({ purpose, home }: Splice): boolean => purpose === "count" && !isConstFunction(home);
  for (const fn of functionsIn(nodes)) plan.splice("count", fn, fn)(fn.start, ALLOW);
  const modulesAround = (home: Node): number => [...lineage(home)].filter(({ type }) => type === "mod_item").length;
  const code = spliced(text, plan, isLive, ({ home }) => `${"super::".repeat(modulesAround(home))}${RUNTIME}::`);
  const parts = await Promise.all(
    ["trace.rs", "outcome.rs"].map((name) => readFile(join(RUNTIME_SOURCES, name), "utf8")),
  );
  const path = [...hitsFile].map((letter) => `\\u{${letter.codePointAt(0)?.toString(16)}}`).join("");
  const constants = `const POINT_COUNT: usize = ${plan.points.length}; const HITS_FILE: &str = "${path}";`;
  return `${code}\n${ALLOW}\nmod ${RUNTIME} {\n${constants}\n${parts.join("\n").replace(/^pub /gm, "pub(super) ")}}\n`;
}

/** See `Subject.hollowed`. A function keeps its work where no value of its result's type is known. */
export async function hollowed(text: string): Promise<string> {
  const functions = functionsIn(productionNodes(await treeOf(text))).filter((fn) => !isConstFunction(fn));
  const insertions = functions.flatMap((fn) => {
    const [value] = standInsFor(fn);
    return value && fn.parts.body ? { at: openingOf(fn.parts.body), text: `if true { return ${value}; }` } : [];
  });
  return inserted(text, insertions);
}

async function planFor(text: string): Promise<{ plan: Plan; nodes: Node[] }> {
  const nodes = productionNodes(await treeOf(text));
  const [plan, hazards] = [new Plan(), new Hazards(nodes)];
  for (const fn of functionsIn(nodes))
    if (fn.parts.body) new FunctionInstrumenter(plan, fn, hazards).run(fn.parts.body);
  return { plan, nodes };
}

function functionsIn(nodes: readonly Node[]): Node[] {
  return nodes.filter(({ type }) => type === "function_item");
}

function spliced(
  text: string,
  plan: Plan,
  isLive: (splice: Splice) => boolean,
  pathAt: (splice: Splice) => string,
): string {
  const live = plan.insertions.filter(({ splice }) => isLive(splice));
  return inserted(
    text,
    live.map(({ at, text: code, splice }) => ({ at, text: code.replaceAll("@", pathAt(splice)) })),
  );
}

/** The `const fn`s that nothing in this file evaluates at compile time. */
function needlesslyConst(nodes: readonly Node[]): Node[] {
  let free = functionsIn(nodes).filter(isConstFunction);
  let users = nodes.filter(({ type }) => /^(?:const_item|static_item|const_block)$/.test(type));
  while (users.length > 0) {
    const called = new Set(users.flatMap(({ text }) => text.match(/\b\w+(?=\(|::<)/g) ?? []));
    users = free.filter(({ parts }) => called.has(parts.name?.text ?? ""));
    free = free.filter((fn) => !users.includes(fn));
  }
  return free;
}
