// Reruns in rounds, each of which serves every failure that is not yet clear.
import type { Context } from "../../model/context.ts";
import { addTo, batches } from "../../model/lists.ts";
import type { Selection } from "../../model/run.ts";
import { count } from "../../model/text.ts";
import type { Stage } from "../../run/stage/index.ts";
import { conclude } from "./conclude.ts";
import type { Home } from "./homes.ts";
import type { Rerun, Rerunner } from "./rerunner.ts";
import type { Scope, Setting, Side } from "./reruns.ts";
import type { Subject } from "./subject.ts";

export interface Laboratory {
  rerunner: Rerunner;
  open(side: Side): Promise<Stage>;
  /** The two sides may not run at once. */
  isSerial: boolean;
}

interface Request extends Setting {
  subject: Subject;
}

/** More tests than this run without their suites together, and not one by one. */
const MOST_ONE_BY_ONE = 8;
/** Their names must fit on a command line. */
const MOST_NAMES = 50;
const SCOPES: readonly Scope[] = ["file", "alone", "project"];

/** Goes on until every failure is clear, or the time is over. */
export async function experiment(subjects: readonly Subject[], lab: Laboratory, context: Context): Promise<void> {
  const placed = subjects.filter(({ homes }) => homes.length > 0);
  const lost = placed.filter(({ files }) => files.length === 0);
  if (!(await runRound(requestsOf(lost), lab))) return;
  for (const subject of lost) subject.adoptFiles();
  for (let round = 1; ; round++) {
    const requests = requestsOf(placed);
    if (requests.length === 0) return;
    context.progress(
      `Rerunning ${count(new Set(requests.map(({ subject }) => subject)).size, "failure")}, round ${round}`,
    );
    if (!(await runRound(requests, lab))) return;
  }
}

/** A run of a whole project that only confirms waits for all the cheaper ones, which it could starve. */
function requestsOf(subjects: readonly Subject[]): Request[] {
  const all = subjects.flatMap((subject) => {
    const { wanted, scope } = conclude(subject.prior, subject.reruns);
    return wanted.map((setting) => ({ ...setting, subject, mayWait: setting.scope === "project" && scope === "file" }));
  });
  const urgent = all.filter(({ mayWait }) => !mayWait);
  return urgent.length > 0 ? urgent : all;
}

/** False once the time is over. */
async function runRound(requests: readonly Request[], lab: Laboratory): Promise<boolean> {
  const runSide = async (side: Side): Promise<boolean> => {
    for (const scope of SCOPES) {
      const asking = requests.filter((one) => one.side === side && one.scope === scope).map(({ subject }) => subject);
      const size = scope !== "alone" ? asking.length : asking.length > MOST_ONE_BY_ONE ? MOST_NAMES : 1;
      for (const batch of batches(asking, size)) if (!(await runBatch(batch, { side, scope }, lab))) return false;
    }
    return true;
  };
  if (lab.isSerial) return (await runSide("here")) && runSide("base");
  // Both must be over before the stages are cleared away, also where one throws.
  const [here, base] = [runSide("here"), runSide("base")];
  await Promise.allSettled([here, base]);
  return (await Promise.all([here, base])).every(Boolean);
}

async function runBatch(subjects: readonly Subject[], setting: Setting, lab: Laboratory): Promise<boolean> {
  const runs = await runHomes(subjects, setting.scope, () => lab.open(setting.side), lab.rerunner);
  for (const [subject, own] of runs) await subject.observe(setting, own);
  return runs.size === subjects.length;
}

/** One run of each home, handed to the subjects that live there. Those for which the time ran out are left out. */
export async function runHomes(
  subjects: readonly Subject[],
  scope: Scope,
  open: () => Promise<Stage>,
  rerunner: Rerunner,
): Promise<Map<Subject, Rerun[]>> {
  const residents = new Map<Home, Subject[]>();
  for (const subject of subjects) for (const home of subject.homes) addTo(residents, home, subject);
  const runs = new Map<Subject, Rerun[]>();
  const missed = new Set<Subject>();
  for (const [home, own] of residents) {
    const rerun = await rerunner.run(open, home, selectionOf(own, home, scope));
    for (const subject of own) {
      if (rerun) addTo(runs, subject, rerun);
      else missed.add(subject);
    }
  }
  return new Map([...runs].filter(([subject]) => !missed.has(subject)));
}

function selectionOf(subjects: readonly Subject[], home: Home, scope: Scope): Selection {
  const arePlaced = subjects.every(({ files }) => files.length > 0);
  if (scope === "alone") {
    const files = subjects.flatMap((subject) => subject.files).filter((file) => home.files.has(file));
    return { paths: arePlaced ? [...new Set(files)] : [], testNames: subjects.flatMap(({ names }) => names) };
  }
  // Some tests, such as Java's integration tests, run only when their file is named.
  return { paths: scope === "file" || (home.isWhole && arePlaced) ? [...home.files] : [] };
}
