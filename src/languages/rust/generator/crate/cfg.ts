/** The options that hold in a build, as `rustc --print cfg` spells them: `unix`, `feature="std"`. */
export type Options = ReadonlySet<string>;

/** The conditions of the `#[cfg(…)]` among some attributes. */
export function conditionsIn(attributes: string): string[] {
  return [...attributes.matchAll(/^#!?\[cfg\((.*)\)\]$/gm)].map(([, condition]) => condition ?? "");
}

export function holds(condition: string, options: Options): boolean {
  const tokens = condition.match(/\w+\s*=\s*"[^"]*"|\w+|[()]/g) ?? [];
  let at = 0;
  const next = (): boolean => {
    const word = tokens[at++] ?? "";
    if (tokens[at] !== "(") return word === "true" || options.has(word.replace(/\s*=\s*/, "="));
    const parts: boolean[] = [];
    for (at++; at < tokens.length && tokens[at] !== ")"; ) parts.push(next());
    at++;
    return word === "not" ? !parts[0] : word === "any" ? parts.includes(true) : !parts.includes(false);
  };
  return next();
}

export function featuresIn(condition: string): string[] {
  return [...condition.matchAll(/feature\s*=\s*"([^"]*)"/g)].map(([, name]) => name ?? "");
}

/** Whether it holds only in a test build. */
export function isForTests(condition: string): boolean {
  return /^(?:all\((?:.*,\s*)?)?test\b/.test(condition);
}
