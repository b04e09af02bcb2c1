// A stage on which a language's lab starts commands of its own.
import { mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import type { Context } from "../../model/context.ts";
import { LineSplitter } from "../../model/lines.ts";
import type { Command } from "../../model/project.ts";
import type { Helper, Workshop } from "../../model/repair.ts";
import { captureCommand, startCommand } from "../../system/process.ts";
import { configured } from "../configured.ts";
import { QUOTED_LOG } from "../execute.ts";
import type { Rig } from "./rig.ts";

const MAX_LINE = 64 * 1024 * 1024;

/** What a stage knows of a workshop. The rest is about the failure. */
export type Facilities = Omit<Workshop, "original" | "patients" | "failing" | "testFiles"> & {
  /** Ends the helpers that still run. */
  close(): Promise<void>;
};

export async function facilitiesOf(
  rig: Rig,
  parent: string,
  { locate, write }: Pick<Workshop, "locate" | "write">,
): Promise<Facilities> {
  const scratch = await mkdtemp(join(parent, "lab-"));
  const helpers = new Set<Helper>();
  const configure = (command: Command): Command => ({ ...command, env: { ...command.env, ...rig.settings?.env } });
  return {
    project: rig.project,
    scratch,
    locate,
    write,
    async plan(selection, context) {
      const reportDir = await mkdtemp(join(parent, "r-"));
      const paths = selection.paths.map((path) => (path.startsWith(parent) ? path : locate(path)));
      const plan = await configured(await rig.plan({ ...selection, paths }, reportDir, context), rig.project);
      return { ...plan, setUp: [...rig.builds, ...(plan.setUp ?? [])] };
    },
    start(command, onLine, context) {
      const helper = startHelper(rig.confine(configure(command)), onLine, context);
      helpers.add(helper);
      helper.exited.then(() => helpers.delete(helper));
      return helper;
    },
    capture: (command, context) => captureCommand(rig.confine(configure(command)), context),
    ask: (command, context) => captureCommand(rig.placed(configure(command)), context),
    async close() {
      for (const helper of helpers) helper.kill();
      await Promise.all([...helpers].map(({ exited }) => exited));
    },
  };
}

function startHelper(command: Command, onLine: (line: string) => void, context: Context): Helper {
  const splitter = new LineSplitter();
  let said = "";
  const child = startCommand(command, context, (text, stream) => {
    if (stream === "stderr") said = (said + text).slice(-QUOTED_LOG);
    // A candidate may print without end, and without a line break.
    else if (splitter.rest.length > MAX_LINE) splitter.rest = "";
    else for (const line of splitter.split(text)) onLine(line.replace(/\r$/, ""));
  });
  return {
    send: (line) => void child.stdin.write(`${line}\n`),
    exited: child.exited.then(({ startError }) => startError ?? said),
    kill: child.kill,
  };
}
