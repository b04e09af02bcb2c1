// Runs a selection on a stage, within a share of the time, and indexes what came of it.

import { finder, keyOf } from "../../history/identity.ts";
import { type Context, timeLeftMs, within } from "../../model/context.ts";
import { addTo } from "../../model/lists.ts";
import { remember } from "../../model/remember.ts";
import type { Attempt, Problem, Selection } from "../../model/run.ts";
import { clip } from "../../model/text.ts";
import type { Stage, StageRun } from "../../run/stage/index.ts";
import { isInside, readTextOrNothing } from "../../system/files.ts";
import type { Home } from "./homes.ts";
import type { Suspect } from "./trial.ts";
import { type Way, wayOf } from "./ways.ts";

type Result = Pick<StageRun, "framework" | "tests" | "errors" | "timedOut" | "doubts">;

export interface Rerun {
  home: Home;
  run: Result;
  /** Why tests may be missing from it, as a clause. */
  trouble?: string;
  find(suspect: Suspect): Attempt[];
  testsWith(key: string): Attempt[];
  wayOf(problem: Problem): Promise<Way>;
  /** Whether it was stopped in this test, after far more time than it should take. */
  hangsIn(name: string): boolean;
}

/** A run is stopped after this many times the longest like it, but never sooner than `LEAST_LIMIT_MS`. */
const PATIENCE = 10;
const LEAST_LIMIT_MS = 20_000;
const QUOTED = 300;

export class Rerunner {
  private readonly folder: string;
  private readonly context: Context;
  private readonly longestMs = new Map<string, number>();

  constructor(folder: string, context: Context) {
    this.folder = folder;
    this.context = context;
  }

  /** Nothing where the time ran out. */
  async run(open: () => Promise<Stage>, home: Home, selection: Selection): Promise<Rerun | undefined> {
    if (timeLeftMs(this.context) === 0) return undefined;
    const stage = await open();
    const isWhole = selection.paths.length === 0 && !selection.testNames;
    const project = (isWhole && home.commanded) || home.project;
    const kind = JSON.stringify([project, selection]);
    const longestMs = this.longestMs.get(kind);
    // One test that hangs must leave time for the others.
    const limitMs = Math.max(LEAST_LIMIT_MS, longestMs ? PATIENCE * longestMs : timeLeftMs(this.context) / 2);
    const started = Date.now();
    const run = await stage.run(project, selection, within(this.context, limitMs));
    if (run.timedOut && timeLeftMs(this.context) === 0) return undefined;
    if (!run.timedOut && run.errors.length === 0)
      this.longestMs.set(kind, Math.max(longestMs ?? 1, Date.now() - started));
    return this.indexed(run, home, stage);
  }

  private indexed(run: Result, home: Home, stage: Stage): Rerun {
    const byKey = new Map<string, Attempt[]>();
    for (const test of run.tests) addTo(byKey, keyOf(test), test);
    const linesOf = remember(async (path: string) => {
      const isOwn = isInside(path, home.project.workspaceRoot);
      return isOwn ? (await readTextOrNothing(stage.locate(path)))?.split("\n") : undefined;
    });
    const [error] = run.errors;
    const stillRunning = run.timedOut ? (error?.message.split("Still running:")[1] ?? "") : "";
    let find: Rerun["find"] | undefined;
    return {
      home,
      run,
      trouble: run.timedOut ? "the rerun did not finish in its share of the time" : error && brokeWith(error),
      find: (suspect) => {
        find ??= finder(run.tests, this.folder);
        return find(suspect);
      },
      testsWith: (key) => byKey.get(key) ?? [],
      wayOf: async (problem) => {
        const lines = problem.file ? await linesOf(problem.file) : undefined;
        return wayOf(problem, lines?.[(problem.line ?? 0) - 1]?.trim());
      },
      hangsIn: (name) => name !== "" && stillRunning.includes(name),
    };
  }
}

function brokeWith({ message }: Problem): string {
  return `it could not be built or run ("${clip(message.slice(0, 10 * QUOTED).replace(/\s+/g, " "), QUOTED)}")`;
}
