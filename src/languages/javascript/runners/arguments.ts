import { globSync } from "tinyglobby";
import { escapeRegex } from "../../../model/text.ts";
import type { Step } from "../projects/script.ts";

/** A runner's flags, by name without dashes. */
export interface FlagRules {
  /** Those that take the next word as their value. */
  valued: RegExp;
  /** Those that take all words up to the next flag. */
  lists?: RegExp;
  /** Those that watch, write to the project or choose reporters: ours replace them. */
  dropped: RegExp;
  /** Those that choose tests by name. They would clash with the caller's names, or turn them around. */
  byName?: RegExp;
}

export interface Arguments {
  flags: string[];
  /** Files, folders, globs or filters. */
  targets: string[];
}

/** The arguments that a test script gives its runner. */
export function splitArguments(step: Step, rules: FlagRules, hasNames = false): Arguments {
  const words = step.args.flatMap(({ text, glob }) => (glob && !text.startsWith("-") ? expand(text, step.cwd) : text));
  const split: Arguments = { flags: [], targets: [] };
  const isValue = (word: string | undefined): boolean => word !== undefined && !word.startsWith("-");
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    if (isValue(word)) {
      split.targets.push(word);
      continue;
    }
    const name = word.replace(/^--?|=.*/gs, "");
    const flag = [word];
    const takesOne = !word.includes("=") && (rules.valued.test(name) || /^(?:true|false)$/.test(words[0] ?? ""));
    if (takesOne && isValue(words[0])) flag.push(...words.splice(0, 1));
    while (rules.lists?.test(name) && isValue(words[0])) flag.push(...words.splice(0, 1));
    const isReplaced = rules.dropped.test(name) || (hasNames && rules.byName?.test(name));
    if (name !== "" && !isReplaced) split.flags.push(...flag);
  }
  return split;
}

/** As `sh` does it: `**` is `*`, and a glob that matches nothing stays as it is. */
function expand(glob: string, cwd: string): string[] {
  const found = globSync(glob.replace(/\*+/g, "*"), { cwd, expandDirectories: false, onlyFiles: false });
  return found.length > 0 ? found.sort() : [glob];
}

/** A regex for the tests whose titles, joined by spaces, end with one of `names`. */
export function namePattern(names: readonly string[] | undefined): string | undefined {
  if (!names?.length) return undefined;
  const each = names.map((name) =>
    name
      .split(/ [>›] /)
      .map(escapeRegex)
      .join(" (?:[>›] )?"),
  );
  return `(?:^| )(?:${each.join("|")})$`;
}
