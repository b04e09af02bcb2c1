import { resolve } from "node:path";
import type { Context } from "../../model/context.ts";
import { NoTestsError, UserError } from "../../model/errors.ts";
import type { Command, Project } from "../../model/project.ts";
import type { Plan } from "../../model/run.ts";
import { clip, shellLine } from "../../model/text.ts";
import type { Need } from "../../model/toolchain.ts";
import { settingsOf } from "../../run/configured.ts";
import { runnerFor } from "../../run/execute.ts";
import { locateConfigured, type Target } from "../../run/locate.ts";
import { readTextOrNothing, statNamed } from "../../system/files.ts";
import { installAdvice } from "../../system/installers.ts";
import { captureCommand } from "../../system/process.ts";
import { openSandbox } from "../../system/sandbox.ts";
import { withScratch } from "../../system/scratch.ts";
import { loadSettings } from "../../system/settings.ts";
import type { Face } from "../execute.ts";
import { progressLine } from "../terminal.ts";
import type { Finding } from "./client.ts";
import { asFindings, report, type Section } from "./report.ts";
import { whyNotRunnable } from "./runnable.ts";

const TRIAL_LIMIT_S = 60;
const QUOTED = 240;
/** On by default since Ubuntu 24.04. */
const UBUNTU_SWITCH = "apparmor_restrict_unprivileged_userns";

/** Prints what works for the projects in a folder. Returns whether any of them cannot run its tests. */
export async function doctor(named: string, { terminal, plugins }: Face): Promise<boolean> {
  const progress = progressLine(terminal);
  const cwd = terminal.cwd();
  const signal = new AbortController().signal;
  const context: Context = { cwd, plugins, signal, progress: progress.say, deadline: Number.POSITIVE_INFINITY };
  const path = resolve(cwd, named);
  if (!(await statNamed(path)).isDirectory()) throw new UserError(`${path} is a file.`, "Name the project's folder.");
  const sections: Section[] = [];
  try {
    for (const target of await locateConfigured({ path }, context)) {
      const heading = `${target.project.framework} in ${target.project.root}`;
      context.progress(`Trying ${heading}`);
      sections.push({ heading, findings: await examine(target, context).catch(asFindings) });
    }
  } catch (error) {
    if (!(error instanceof NoTestsError)) throw error;
    sections.push({ findings: asFindings(error) });
  } finally {
    progress.clear();
  }
  return report([...sections, { heading: "Generating tests", findings: [await containment(path, context)] }], terminal);
}

async function examine({ project, own, refusal }: Target, context: Context): Promise<Finding[]> {
  if (refusal) throw refusal;
  const settings = own ?? (await settingsOf(project));
  const place = { platform: process.platform, cwd: project.root, env: { ...process.env, ...settings?.env } };
  const findings: Finding[] = [];
  for (const key of own ? (["setup", "command"] as const) : (["setup"] as const)) {
    const [program] = settings?.[key] ?? [];
    if (!program) continue;
    const reason = await whyNotRunnable(program, place);
    const text = `The project file's ${key}: ${reason ?? `${program} is there, and was not started.`}`;
    findings.push({ level: reason ? "error" : "ok", text });
  }
  if (own) return findings;
  return [...findings, ...(await withScratch((scratch) => examineTools(project, settings?.env, scratch, context)))];
}

/** The runner's own plan says what a run would use, so that this cannot disagree with run_tests. */
async function examineTools(
  project: Project,
  env: Command["env"],
  scratch: string,
  context: Context,
): Promise<Finding[]> {
  const runner = await runnerFor(project, context);
  let plan: Plan | undefined;
  let refusal: Finding[] = [];
  try {
    plan = await runner.plan(project, { paths: [] }, { coverage: true, verbose: false, reportDir: scratch });
  } catch (error) {
    refusal = error instanceof NoTestsError ? [{ level: "warning", text: error.message }] : asFindings(error);
  }
  const toolchain = await context.plugins.languages.find(({ id }) => id === project.language)?.toolchain?.();
  const findings: Finding[] = [];
  for (const need of (await toolchain?.needs(project, plan, scratch)) ?? []) {
    if (need.forCoverage && !plan?.coverageReport) continue;
    const finding = await tryNeed(need, env, context);
    findings.push(finding);
    // What comes after it would fail for the same reason.
    if (finding.level === "error") return findings;
  }
  const notes = plan?.notes.map((text): Finding => ({ level: "warning", text })) ?? [];
  return [...findings, ...refusal, ...notes];
}

async function tryNeed(need: Need, env: Command["env"], { signal }: Context): Promise<Finding> {
  const label = need.forCoverage ? `Coverage by ${need.name}` : need.name;
  if (need.doubt) return { level: "warning", text: `${label}: ${need.doubt}` };
  let version: string | undefined;
  for (const trial of need.trials) {
    const command = { ...trial, env: { ...trial.env, ...env } };
    const exit = await captureCommand(command, { signal, deadline: Date.now() + TRIAL_LIMIT_S * 1000 });
    const said = `${exit.stdout}\n${exit.stderr}`.split("\n").filter((line) => !/^\s*$|^Picked up /.test(line));
    if (exit.code !== 0) {
      const cause = said.find((line) => /^\w*error\b/i.test(line)) ?? said.join(" ");
      const how = exit.timedOut
        ? `took over ${TRIAL_LIMIT_S} s.`
        : `failed: ${clip(cause, QUOTED).replace(/\.?$/, ".")}`;
      const why = exit.startError
        ? `${trial.program} is not installed, or not on the PATH.`
        : `\`${shellLine([trial.program, ...trial.args])}\` ${how}`;
      return { level: need.forCoverage ? "warning" : "error", text: `${label}: ${why} ${need.wayOut ?? ""}` };
    }
    if (trial === need.trials[0] && trial.args.some((word) => word.endsWith("version")))
      version = /\d{1,9}\.\d{1,9}(?:\.\d{1,9})?/.exec(said.join("\n"))?.[0];
  }
  return { level: "ok", text: version ? `${label} ${version}` : label };
}

async function containment(folder: string, context: Context): Promise<Finding> {
  const { allowSideEffects, file } = await loadSettings(folder);
  if (allowSideEffects) {
    return { level: "warning", text: `Containment is "guards": allow_side_effects in ${file} turns the sandbox off.` };
  }
  if ((await withScratch((scratch) => openSandbox(scratch, context))).isolated) {
    return { level: "ok", text: 'Containment is "sandbox": it was seen to stop a write.' };
  }
  const wayOut = process.platform === "linux" ? await wayToSandbox() : "";
  return {
    level: "warning",
    text: `Containment is "runtime": no sandbox works here, so repair tries no edit. ${wayOut}`,
  };
}

async function wayToSandbox(): Promise<string> {
  if ((await readTextOrNothing(`/proc/sys/kernel/${UBUNTU_SWITCH}`))?.trim() === "1") {
    return `AppArmor forbids the user namespaces that it needs. \`sudo sysctl kernel.${UBUNTU_SWITCH}=0\` allows them, to every program, until the next boot.`;
  }
  const advice = await installAdvice({ "apt-get": "bubblewrap", dnf: "bubblewrap" }, "Install bubblewrap.");
  return `${advice} It needs user namespaces, which a container may forbid.`;
}
