import { delimiter, posix, win32 } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { codeOf } from "../model/errors.ts";
import { forwardSlashes } from "../model/text.ts";

export type Platform = NodeJS.Platform;
export type Environment = Readonly<Record<string, string | undefined>>;

export function pathsOf(platform: Platform): typeof posix {
  return platform === "win32" ? win32 : posix;
}

/**
 * Lays sets of variables over each other. `undefined` removes one. Windows takes `Path` and `PATH` for one variable,
 * which keeps its first spelling.
 */
export function mergeEnvironments(layers: readonly Environment[], platform: Platform = process.platform): Environment {
  const merged = new Map<string, [string, string | undefined]>();
  for (const [name, value] of layers.flatMap((layer) => Object.entries(layer))) {
    const key = platform === "win32" ? name.toUpperCase() : name;
    merged.set(key, [merged.get(key)?.[0] ?? name, value]);
  }
  return Object.fromEntries([...merged.values()].filter(([, value]) => value !== undefined));
}

/** A command's own variables win, but a search path keeps the toolchain's entries in front. */
export function overlay(needed: Record<string, string>, own: Environment = {}): Environment {
  const joined = Object.entries(needed).flatMap(([name, value]) =>
    name.endsWith("PATH") && own[name] ? [[name, value + delimiter + own[name]]] : [],
  );
  return { ...needed, ...own, ...Object.fromEntries(joined) };
}

export function variableOf(env: Environment, name: string, platform: Platform): string | undefined {
  if (platform !== "win32") return env[name];
  return Object.entries(env).find(([key]) => key.toUpperCase() === name.toUpperCase())?.[1];
}

/** Replaces a folder wherever a text names it. On Windows, compilers and file URLs spell it with forward slashes. */
export function replaceFolder(text: string, from: string, to: string, platform: Platform = process.platform): string {
  const replaced = text.replaceAll(from, () => to);
  return platform === "win32" ? replaced.replaceAll(forwardSlashes(from), () => forwardSlashes(to)) : replaced;
}

const BUSY_PAUSES_MS = [10, 30, 100, 300, 1000];

/** Windows refuses to replace a file that is open elsewhere, as it briefly is in an editor or a virus scanner. */
export async function retryWhileBusy(work: () => Promise<void>, platform: Platform = process.platform): Promise<void> {
  for (const ms of platform === "win32" ? BUSY_PAUSES_MS : []) {
    try {
      return await work();
    } catch (error) {
      if (!["EPERM", "EACCES", "EBUSY"].includes(codeOf(error) ?? "")) throw error;
      await pause(ms);
    }
  }
  return work();
}
