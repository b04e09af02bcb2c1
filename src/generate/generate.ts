import { realpath } from "node:fs/promises";
import { extname, relative } from "node:path";
import type { Obstacle } from "../model/case.ts";
import { type Context, timeLeftMs, within } from "../model/context.ts";
import { UserError } from "../model/errors.ts";
import { type Language, languageOf } from "../model/language.ts";
import { count } from "../model/text.ts";
import { Probe } from "../search/probe.ts";
import { type Findings, goalsFor, search } from "../search/search.ts";
import type { Goals } from "../search/select.ts";
import { statNamed, writeUserFile } from "../system/files.ts";
import { withScratch } from "../system/scratch.ts";
import { aimOf, type Task } from "./aim.ts";
import { type Baseline, type ExistingTests, existingTests, measureBaseline } from "./baseline.ts";
import { type Briefing, briefingOf } from "./briefing.ts";
import { destinationOf } from "./destination.ts";
import { insertedLines } from "./gate.ts";
import { planTests } from "./naming.ts";
import { consult, type ProviderChoice, providerCommand } from "./provider.ts";
import { type Coverage, coverageOf, type Miss, missesOf, type SuspectedBug, suspectedBugsOf } from "./report.ts";
import { type Verdict, verify } from "./verify.ts";
import { type Job, Workbench } from "./workbench.ts";

/** The shares of the time limit after which the existing tests, and the search, are cut off. The rest is for verifying. */
const BASELINE_SHARE = 0.3;
const SEARCH_SHARE = 0.55;

export interface Request {
  source: string;
  framework?: string;
  testFile?: string;
  provider: ProviderChoice;
  task?: Task;
}

export interface Generation {
  briefing: Briefing;
  testFile: string;
  cases: number;
  provider: "static" | "llm";
  /** What was added to the test file. */
  added: string;
  before: Coverage;
  after: Coverage;
  missed: Miss[];
  suspectedBugs: SuspectedBug[];
  containment: Workbench["containment"];
  notes: string[];
}

/** Writes tests for one source file. Nothing reaches the user's tree but a test file that has passed. */
export async function generateTests(request: Request, context: Context): Promise<Generation> {
  const { language, ...job } = await identify(request, context);
  const provider = providerCommand(request.provider);
  context.progress("Reading the source");
  return withScratch(async (scratch) => {
    const bench = await Workbench.open(job, request.task?.inputs ?? [], scratch, context);
    const { subject, project, source } = bench;
    const aim = aimOf(subject.api, source, request.task);
    const file = await destinationOf(bench, language, request.testFile, request.task);
    await bench.requireRunner(file, context);

    const { findings, baseline } = await findCases(
      bench,
      await existingTests(bench, language, file),
      aim.isWanted,
      context,
    );
    const planned = planTests(findings.chosen, subject, file.existing ?? "", request.task);
    const verdict = await verify(bench, planned, file, baseline.run, context);
    const notes = [...baseline.notes, ...searchNotes(findings, verdict)];
    const draft =
      verdict.text === undefined ? undefined : { ...verdict, text: verdict.text, cases: verdict.tests.length };

    const briefing = briefingOf(subject.api, project, source, aim.targets);
    const gaps = coverageOf(subject.api, new Set([...baseline.reached, ...verdict.reached])).uncoveredLines;
    const question = {
      source_file: source,
      context: { ...briefing, coverage_task: request.task?.original, uncovered_lines: gaps },
      static_code: draft?.text ?? file.existing ?? "",
    };
    const provided =
      provider &&
      (await consult(provider, question, bench, file, context).catch((error: unknown) => {
        if (request.provider === "llm" || !(error instanceof UserError)) throw error;
        notes.push(`${error.message} The built-in engine's tests were used.`);
      }));

    const written = provided || draft;
    if (written) await writeUserFile(file.path, written.text, file.bytes);
    if (written?.reached.size === 0) notes.push("The new tests pass, but their coverage could not be measured.");
    const after = new Set([...baseline.reached, ...(written?.reached ?? [])]);
    const outcome = {
      findings,
      written: provided ? [] : verdict.tests,
      dropped: verdict.dropped,
      before: baseline.reached,
      after,
    };
    return {
      briefing,
      testFile: file.path,
      cases: written?.cases ?? 0,
      provider: provided ? "llm" : "static",
      added: insertedLines(file.existing ?? "", written?.text ?? "")?.join("\n") ?? "",
      before: coverageOf(subject.api, baseline.reached),
      after: coverageOf(subject.api, after),
      missed: missesOf(subject, aim.targets, outcome),
      suspectedBugs: suspectedBugsOf(subject, findings).filter((bug) => aim.isWanted(bug.line)),
      containment: bench.containment,
      notes,
    };
  });
}

function searchNotes({ hurried }: Findings, { dropped, text }: Verdict): string[] {
  const [reason] = dropped.values();
  return [
    ...(hurried ? ["The search was cut short by the time limit; a larger time_limit_s may find more."] : []),
    ...(reason && text ? [`Left out: ${count(dropped.size, "case")}, the first because ${reason}`] : []),
  ];
}

async function identify(request: Request, context: Context): Promise<Job & { language: Language }> {
  if (!(await statNamed(request.source)).isFile())
    throw new UserError(`${request.source} is not a file.`, "Name one source file.");
  const source = await realpath(request.source);
  const able = context.plugins.languages.filter((candidate) => candidate.generator);
  const language = languageOf(source, able);
  const [project] = (await (await language?.projects())?.find(source, request.framework)) ?? [];
  if (!language?.generator || !project) {
    const kind = extname(source) ? `${extname(source)} files` : "files with no extension";
    throw new UserError(
      `Tests cannot be generated for ${kind}, such as ${source}.`,
      `Supported: ${able.flatMap(({ extensions }) => extensions).join(", ")}.`,
    );
  }
  if (request.framework !== undefined && !language.frameworks.includes(request.framework)) {
    throw new UserError(
      `${request.framework} does not run ${language.id} tests.`,
      `Use one of ${language.frameworks.join(", ")}, or leave framework out.`,
    );
  }
  if (language.isTestFile(relative(project.root, source)))
    throw new UserError(`${source} is a test file.`, "Name the source file that it tests.");
  return { language, generator: await language.generator(), project, source };
}

/** Searches for cases, while the file's existing tests run to show what is covered already. */
async function findCases(
  bench: Workbench,
  existing: ExistingTests,
  isWanted: (line: number) => boolean,
  context: Context,
): Promise<{ findings: Findings; baseline: Baseline }> {
  const { subject, source, project } = bench;
  const budget = timeLeftMs(context);
  const searching = within(context, budget * SEARCH_SHARE);
  const command = bench.confine(await subject.probe());
  const [probe, ...others] = [
    new Probe(command, searching),
    new Probe(command, searching, 1),
    new Probe(command, searching, 2),
  ];
  let baseline: Promise<Baseline> = Promise.resolve({ reached: new Set(), notes: [] });
  try {
    const greeting = await probe.start();
    if ("failed" in greeting) throw loadFailure(source, greeting.failed, bench);
    baseline = measureBaseline(bench, existing, within(context, budget * BASELINE_SHARE));
    const goals: Promise<Goals> = baseline.then(({ reached }) =>
      goalsFor(subject.api, new Set([...reached, ...greeting.hits]), isWanted),
    );
    goals.catch(() => {});
    const localTexts = [bench.stage.scratch, project.workspaceRoot];
    const findings = await search(
      { api: subject.api, entries: greeting.entries, probe, others, goals, localTexts },
      searching,
    );
    return { findings, baseline: await baseline };
  } finally {
    await Promise.allSettled([baseline, probe.stop(), ...others.map((other) => other.stop())]);
  }
}

function loadFailure(source: string, { kind, detail }: Obstacle, bench: Workbench): UserError {
  const what = bench.stage.original(kind === "crash" ? `fails with ${detail}` : detail).replace(/\.$/, "");
  return new UserError(
    `No test was written, because loading ${source} ${what}.`,
    kind === "effect"
      ? 'Every test of it would do the same. Move that into a function, or consent with "allow_side_effects": true in testloop.config.json.'
      : "Make the file safe to import, and call again.",
  );
}
