import type { ChildProcess } from "node:child_process";
import { randomUUID } from "node:crypto";
import { PassThrough, type Writable } from "node:stream";
import spawn from "cross-spawn";
import type { Context } from "../model/context.ts";
import { messageOf } from "../model/errors.ts";
import type { Command } from "../model/project.ts";
import { launchOf } from "./launch.ts";
import { hold, release } from "./leftovers.ts";
import { mergeEnvironments } from "./platform.ts";
import { killTree, largestIn, OUR_SECRETS, type ProcessTree, TREE_VARIABLE } from "./process-tree.ts";

export interface Exit {
  code: number | null;
  signal: string | null;
  /** We ended it at the deadline. */
  timedOut: boolean;
  /** Why it could not be started. */
  startError?: string;
}

export interface Child {
  stdin: Writable;
  /** Settles once the whole tree has ended and its output has been delivered. It never rejects. */
  exited: Promise<Exit>;
  kill(): void;
}

export type Limits = Pick<Context, "signal" | "deadline" | "memoryBytes">;
export type OutputListener = (text: string, stream: "stdout" | "stderr") => void;

/** How long output may still arrive after the tree was ended. */
const DRAIN_MS = 1000;
const MEMORY_POLL_MS = 500;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Starts a command in a process group of its own. Its whole tree ends with it, at the deadline, and on cancelling. */
export function startCommand(command: Command, limits: Limits, onOutput: OutputListener): Child {
  limits.signal.throwIfAborted();
  const mark = randomUUID();
  const tree: ProcessTree = { mark };
  hold(tree);
  let child: ChildProcess;
  try {
    child = spawnMarked(command, mark);
  } catch (error) {
    release(tree);
    // Arguments that the system cannot pass on: too long, or with a line break for a batch file.
    return unstarted(messageOf(error));
  }
  tree.pid = child.pid;
  hold(tree);
  const { stdin, stdout, stderr } = child;
  if (!stdin || !stdout || !stderr) throw new Error(`No pipes could be opened to ${command.program}.`);
  stdin.on("error", () => {});
  stdout.setEncoding("utf8").on("data", (text: string) => onOutput(text, "stdout"));
  stderr.setEncoding("utf8").on("data", (text: string) => onOutput(text, "stderr"));

  // Once only: after that, the process id may be someone else's.
  let isEnded = false;
  const kill = (): void => {
    if (!isEnded) killTree({ ...tree, hasExited: child.exitCode !== null || child.signalCode !== null });
    isEnded = true;
    release(tree);
  };
  limits.signal.addEventListener("abort", kill);
  let timedOut = false;
  let timer = setTimeout(
    () => {
      timedOut = true;
      kill();
    },
    Math.min(LONGEST_TIMER_MS, Math.max(0, limits.deadline - Date.now())),
  );

  const { memoryBytes } = limits;
  const watch =
    memoryBytes &&
    setInterval(() => {
      if (largestIn(mark) <= memoryBytes) return;
      onOutput(
        `\ntestloop ended this command: it held over ${Math.round(memoryBytes / 2 ** 20)} MB of memory.\n`,
        "stderr",
      );
      kill();
    }, MEMORY_POLL_MS);

  const exited = new Promise<Exit>((resolve) => {
    const finish = (exit: Omit<Exit, "timedOut">): void => {
      clearTimeout(timer);
      clearInterval(watch);
      isEnded = true;
      release(tree);
      limits.signal.removeEventListener("abort", kill);
      for (const stream of [stdin, stdout, stderr]) stream.destroy();
      resolve({ ...exit, timedOut });
    };
    child.on("error", (error) => finish({ code: null, signal: null, startError: error.message }));
    child.on("close", (code, signal) => finish({ code, signal }));
    child.on("exit", (code, signal) => {
      clearTimeout(timer);
      kill();
      timer = setTimeout(() => finish({ code, signal }), DRAIN_MS);
    });
  });
  return { stdin, exited, kill };
}

function spawnMarked(command: Command, mark: string): ChildProcess {
  const marks = `${process.env[TREE_VARIABLE] ?? ""} ${mark}`.trim();
  const env = mergeEnvironments([process.env, command.env ?? {}, { ...OUR_SECRETS, [TREE_VARIABLE]: marks }]);
  const { program, ...options } = launchOf(command, env);
  return spawn(program, [...command.args], { ...options, env, windowsHide: true });
}

function unstarted(startError: string): Child {
  const exited = Promise.resolve({ code: null, signal: null, timedOut: false, startError });
  return { stdin: new PassThrough().resume(), exited, kill: () => {} };
}

/** Runs a command to its end with no input. Throws only when the call is cancelled. */
export async function runCommand(command: Command, limits: Limits, onOutput: OutputListener): Promise<Exit> {
  const child = startCommand(command, limits, onOutput);
  child.stdin.end();
  const exit = await child.exited;
  limits.signal.throwIfAborted();
  return exit;
}

const MAX_CAPTURED = 16 * 1024 * 1024;

/** `runCommand` for commands that print little. Each stream is kept up to 16 MB. */
export async function captureCommand(
  command: Command,
  limits: Limits,
): Promise<Exit & { stdout: string; stderr: string }> {
  const output = { stdout: "", stderr: "" };
  const exit = await runCommand(command, limits, (text, stream) => {
    if (output[stream].length < MAX_CAPTURED) output[stream] += text;
  });
  return { ...exit, ...output };
}
