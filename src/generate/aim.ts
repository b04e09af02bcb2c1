import { UserError } from "../model/errors.ts";
import { type Api, qualifiedName } from "../model/generator.ts";

/** One gap to close, in place of the whole file. */
export interface Task {
  target?: string;
  lines?: readonly number[];
  testName?: string;
  /** Texts that hold literals worth trying, such as `quantity = 0`. */
  inputs?: readonly string[];
  focus?: readonly string[];
  /** As the caller gave it, for the LLM provider. */
  original?: object;
}

export interface Aim {
  /** The targets to answer for, by index. */
  targets: number[];
  isWanted(line: number): boolean;
}

export function aimOf({ targets }: Api, source: string, task: Task | undefined): Aim {
  const own = [...targets.entries()].filter(([, target]) => target.role === "subject");
  if (!task?.target && !task?.lines?.length) return { targets: own.map(([index]) => index), isWanted: () => true };
  const named = own.filter(([, target]) => [qualifiedName(target), target.name].includes(task.target ?? ""));
  const holding = own.filter(([, { startLine, endLine }]) =>
    task.lines?.some((line) => startLine <= line && line <= endLine),
  );
  const chosen = named.length > 0 ? named : holding;
  if (chosen.length === 0 && task.target) {
    const names = own.slice(0, 20).map(([, target]) => qualifiedName(target));
    throw new UserError(`${source} has no function named ${task.target}.`, `It has: ${names.join(", ") || "none"}.`);
  }
  return {
    targets: chosen.map(([index]) => index),
    isWanted: (line) => chosen.some(([, { startLine, endLine }]) => startLine <= line && line <= endLine),
  };
}
