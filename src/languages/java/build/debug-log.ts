// What Maven's debug log says of the compiler and of Surefire.
import { delimiter } from "node:path";

const KEPT_OPTION =
  /^(-source|--source|--release|-encoding|-parameters|--enable-preview|-proc:\w+|-processor|-processorpath|--processor-path|-A.*|--add-exports.*)$/;

export type Option = [name: string, value?: string];

/** The options of each run of javac, from Maven's debug log, which quotes nothing. */
export function compilerCalls(log: string): Option[][] {
  return [...log.matchAll(/^\[DEBUG\] Command line options:\s+\[DEBUG\] (.*)/gm)].map(([, line = ""]) =>
    optionsIn(line.trim()),
  );
}

function optionsIn(line: string): Option[] {
  return line.split(/ (?=--?[a-zA-Z])/).map((part) => {
    const space = part.indexOf(" ");
    return space < 0 || part.startsWith("-A") ? [part] : [part.slice(0, space), part.slice(space + 1)];
  });
}

export function pathsOf(call: readonly Option[], ...names: string[]): string[] {
  return call.flatMap(([name, value = ""]) => (names.includes(name) ? value.split(delimiter).filter(Boolean) : []));
}

/** Those that decide what compiles, and none that makes a warning an error or adds a checker. */
export function kept(call: readonly Option[]): string[] {
  return call.flatMap(([name, value]) => (!KEPT_OPTION.test(name) ? [] : value ? [name, value] : [name]));
}

export function keptOf(options: readonly string[]): string[] {
  return kept(optionsIn(options.join(" ")));
}

export function javaHomeIn(log: string): string {
  return /^Java (?:version: .*, runtime|home): (.*)/m.exec(log)?.[1]?.trim() ?? "";
}

/** The last class path of that kind that Surefire has printed, with the module path that follows it. */
export function classPathIn(log: string, kind: "test" | "provider"): string[] {
  const pattern = `^\\[DEBUG\\] ${kind} classpath: +(.*)(?:\\s+\\[DEBUG\\] ${kind} modulepath: +(.*))?`;
  const [, ...lines] = [...log.matchAll(new RegExp(pattern, "gim"))].at(-1) ?? [];
  return lines.flatMap((line = "") => line.trim().split("  ")).filter(Boolean);
}
