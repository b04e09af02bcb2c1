import type { Problem } from "../../model/run.ts";

/** A YAML block's top-level keys and their text. Producers write YAML too loosely for a strict parser. */
export function fieldsOf(lines: readonly string[]): Map<string, string> {
  const indent = lines.find((line) => line.trim() !== "")?.search(/\S/) ?? 0;
  const entries: { key: string; first: string; rest: string[] }[] = [];
  for (const line of lines) {
    const [, key, first = ""] = /^(\w+):(?: (.*))?$/.exec(line.slice(indent)) ?? [];
    if (key && line.search(/\S/) === indent) entries.push({ key, first: first.trim(), rest: [] });
    else entries.at(-1)?.rest.push(line.slice(indent + 2));
  }
  const textOf = (first: string, rest: string[]): string =>
    (/^(?:[|>][-+]?)?$/.test(first) ? rest : [first, ...rest]).join("\n").trimEnd();
  return new Map(entries.map(({ key, first, rest }) => [key, textOf(first, rest)]));
}

function unquoted(text: string | undefined): string | undefined {
  return text?.replace(/^(['"])(.*)\1$/s, "$2");
}

/** A failure as node --test, node-tap, tape and AVA describe it in YAML, and as Perl and Bats do in comments. */
export function problemOf(fields: Map<string, string>, comments: readonly string[]): Problem {
  const nested = (key: string): Map<string, string> => fieldsOf(fields.get(key)?.split("\n") ?? []);
  const all = new Map([
    ...fieldsOf(comments.map((line) => line.trim())),
    ...nested("data"),
    ...nested("at"),
    ...fields,
  ]);
  const first = (...keys: string[]): string | undefined => keys.map((key) => all.get(key)).find(Boolean);
  const headline = [first("name"), first("error", "message")].flatMap((text) => unquoted(text) ?? []).join(": ");
  const frames = (first("stack") ?? (nested("at").size > 0 ? "" : first("at")) ?? "")
    .split("\n")
    .map((line) =>
      /:\d+:\d+\)?$| \((?:<anonymous>|index \d+)\)$/.test(line) ? `    at ${line.trim().replace(/^at /, "")}` : line,
    );
  const said = comments.join("\n");
  const [, file, line] =
    /^(.+):(\d+):\d+$/.exec(unquoted(first("location")) ?? "") ??
    /\b(?:at|in test file) (\S{1,500}?),? line (\d+)/.exec(said) ??
    [];
  return {
    message: [headline, first("diff"), said, ...frames].filter(Boolean).join("\n"),
    file: file ?? unquoted(first("file", "fileName")),
    line: Number(line ?? first("line", "lineNumber")) || undefined,
    expected: first("expected", "expect", "wanted"),
    received: first("actual", "got", "found"),
  };
}
