import { availableParallelism } from "node:os";
import { dirname } from "node:path";
import { type Context, timeLeftMs, within } from "../model/context.ts";
import type { Tally } from "../model/coverage.ts";
import { messageOf, UserError } from "../model/errors.ts";
import { ALREADY_COVERED } from "../model/generator.ts";
import type { Project } from "../model/project.ts";
import { writeUserFile } from "../system/user-file.ts";
import { type Generation, generateTests, type Habits } from "./generate.ts";
import { type Found, sourcesIn } from "./inventory.ts";
import { providerCommand } from "./provider.ts";
import type { Coverage } from "./report.ts";
import type { Request, Session } from "./session.ts";
import { runSuite, type Standing, standingOf, suiteBaseline } from "./suite.ts";

/** The share of the time limit that the existing suites may take. */
const SUITE_SHARE = 0.4;
/** A file gets an even share of the time, but no less than it would alone, and is not begun with too little. */
const USUAL_FILE_MS = 50_000;
const LEAST_FILE_MS = 10_000;

type Totals = Pick<Coverage, "lines" | "branches">;

export interface Campaign {
  /** Each list is in order of priority. */
  done: Generation[];
  failed: { source: string; error: string }[];
  left: string[];
  before: Totals;
  after: Totals;
  projects: Project[];
  containments: string[];
  notes: string[];
}

/** Works through the gaps that the whole suite leaves in a folder, the worst first and several at once. */
export async function generateForFolder(request: Request, context: Context): Promise<Campaign> {
  providerCommand(request.provider);
  const found = await sourcesIn(request.source, context, request.framework);
  const standings = await survey(found, context);
  if (standings.length === 0) {
    const extensions = context.plugins.languages.flatMap((language) => (language.generator ? language.extensions : []));
    throw new UserError(
      `${request.source} holds no source file with a function to test.`,
      `Supported: ${extensions.join(", ")}. Tests, built files and those that git ignores are passed over.`,
    );
  }
  const queue = standings.filter(({ priority }) => priority > 0).sort((a, b) => b.priority - a.priority);
  const outcomes = await new Crew(request, queue, context).work();
  const done = queue.map((standing) => outcomes.get(standing)).filter((outcome) => typeof outcome === "object");
  const totals = (when: "before" | "after"): Totals =>
    sum(
      standings.flatMap((standing) => {
        const outcome = outcomes.get(standing);
        return typeof outcome === "object" ? outcome[when] : (standing.coverage ?? []);
      }),
    );
  const suites = [...new Set(standings.map(({ suite }) => suite))];
  const uncounted = standings.some((one) => !one.coverage && typeof outcomes.get(one) !== "object");
  return {
    done: done.map((one) => ({ ...one, missed: one.missed.filter(({ reason }) => reason !== ALREADY_COVERED) })),
    failed: queue.flatMap((standing) => {
      const error = outcomes.get(standing);
      return typeof error === "string" ? { source: standing.source, error } : [];
    }),
    left: queue.filter((standing) => !outcomes.has(standing)).map(({ source }) => source),
    before: totals("before"),
    after: totals("after"),
    projects: standings.map(({ project }) => project),
    containments: [...suites, ...done].flatMap(({ containment }) => containment ?? []),
    notes: [
      ...suites.flatMap(({ notes }) => notes),
      ...(uncounted
        ? ["The suite gave no coverage report, so the totals count only the files that were worked on."]
        : []),
    ],
  };
}

async function survey(found: readonly Found[], context: Context): Promise<Standing[]> {
  const keyOf = ({ project }: Found): string => `${project.language} ${project.root}`;
  const keys = [...new Set(found.map(keyOf))];
  const surveying = within(context, timeLeftMs(context) * SUITE_SHARE);
  const standings: Standing[] = [];
  for (const key of keys) {
    const files = found.filter((file) => keyOf(file) === key);
    context.progress("Running the existing tests");
    const suite = await runSuite(files[0] as Found, surveying);
    for (const file of files) {
      const standing = await standingOf(file, suite, context);
      if (standing) standings.push(standing);
    }
  }
  return standings;
}

function sum(all: readonly Totals[]): Totals {
  const add = (key: keyof Totals): Tally => ({
    covered: all.reduce((so, one) => so + one[key].covered, 0),
    total: all.reduce((so, one) => so + one[key].total, 0),
  });
  return { lines: add("lines"), branches: add("branches") };
}

/** Another file's tests were written meanwhile, and these were not made to fit with them. */
class Overtaken extends Error {}

/** One worker for each core. Files are written one at a time. */
class Crew {
  readonly #request: Request;
  readonly #queue: Standing[];
  readonly #context: Context;
  readonly #size = availableParallelism();
  /** A generation, or an error's message. */
  readonly #outcomes = new Map<Standing, Generation | string>();
  readonly #written: { path: string; text: string }[] = [];
  #turn: Promise<unknown> = Promise.resolve();

  constructor(request: Request, queue: readonly Standing[], context: Context) {
    this.#request = request;
    this.#queue = [...queue];
    this.#context = context;
  }

  async work(): Promise<Map<Standing, Generation | string>> {
    const total = this.#queue.length;
    const least = Math.min(LEAST_FILE_MS, timeLeftMs(this.#context) / 2);
    const worker = async (): Promise<void> => {
      while (timeLeftMs(this.#context) > least) {
        const standing = this.#queue.shift();
        if (!standing) return;
        await this.#take(standing, (message) => `${this.#outcomes.size} of ${total} files done. ${message}`);
      }
    };
    // On cancelling, every worker must have cleared its copy away before we return.
    await Promise.allSettled(Array.from({ length: this.#size }, worker));
    this.#context.signal.throwIfAborted();
    return this.#outcomes;
  }

  async #take(standing: Standing, label: (message: string) => string): Promise<void> {
    const whole = this.#context;
    const share = (timeLeftMs(whole) * this.#size) / (this.#queue.length + this.#size);
    const context = {
      ...within(whole, Math.max(USUAL_FILE_MS, share)),
      progress: (message: string) => whole.progress(label(message)),
    };
    const seen = this.#written.length;
    const habits: Habits = {
      baseline: (session, limits) => suiteBaseline(standing, session, limits),
      write: (session, text, limits) => {
        const turn = this.#turn.then(() => this.#write(session, text, seen, limits));
        this.#turn = turn.catch(() => {});
        return turn;
      },
    };
    const isLate = (): boolean => timeLeftMs(whole) === 0;
    try {
      const generation = await generateTests({ ...this.#request, source: standing.source }, context, habits);
      if (generation.cases > 0 || !isLate()) this.#outcomes.set(standing, generation);
    } catch (error) {
      whole.signal.throwIfAborted();
      // Each time that a file is overtaken another has been finished, so this ends.
      if (error instanceof Overtaken) this.#queue.unshift(standing);
      else if (!isLate()) this.#outcomes.set(standing, messageOf(error));
    }
  }

  /** Tests in one folder may be built together, so they are run beside any that arrived after the copy was made. */
  async #write({ bench, file }: Session, text: string, seen: number, context: Context): Promise<void> {
    const neighbours = this.#written.slice(seen).filter(({ path }) => dirname(path) === dirname(file.path));
    if (neighbours.some(({ path }) => path === file.path)) throw new Overtaken();
    if (neighbours.length > 0) {
      for (const one of [...neighbours, { path: file.path, text }]) await bench.stage.write(one.path, one.text);
      if ((await bench.run([file.path], context)).errors.length > 0) throw new Overtaken();
    }
    await writeUserFile(file.path, text, file.bytes);
    this.#written.push({ path: file.path, text });
  }
}
