// The manual against the product: its generated page, its links and its command lines.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { expect, test } from "vitest";
import { printedBy, reference } from "../scripts/reference.js";
import { PLUGINS } from "../src/bin/plugins.ts";
import { answerServerFlags } from "../src/cli/server-flags.ts";
import { runTestgen } from "../src/cli/testgen.ts";
import { runTestloop } from "../src/cli/testloop.ts";
import { COMMANDS } from "../src/tools/commands.ts";
import { ROOT } from "./support/project.js";

const DOCS = join(ROOT, "docs");
const NAMES = readdirSync(DOCS).filter((name) => name.endsWith(".md"));
const PAGES = [join(ROOT, "README.md"), ...NAMES.map((name) => join(DOCS, name))];
const FENCED = /^```(\w*)\n(.*?)^```$/gms;
const SPAN = /(`+)(.+?)\1/gs;

const read = (path) => readFileSync(path, "utf8").replaceAll("\r\n", "\n");
const captures = (text, pattern, group = 1) => [...text.matchAll(pattern)].map((match) => match[group]);

/** GitHub's names for a page's headings. */
function anchorsOf(text) {
  const seen = new Map();
  return captures(text.replace(FENCED, ""), /^#+ (.+)$/gm).map((heading) => {
    const slug = heading.toLowerCase().replace(/[^\p{L}\p{N}_ -]/gu, "");
    seen.set(slug, (seen.get(slug) ?? -1) + 1);
    return slug.replaceAll(" ", "-") + (seen.get(slug) ? `-${seen.get(slug)}` : "");
  });
}

function linksOf(text) {
  return captures(text.replace(FENCED, "").replace(SPAN, ""), /\]\(([^)\s]+)\)/g).filter((link) => !/^\w+:/.test(link));
}

function leadsNowhere(link, page) {
  const [file, anchor] = link.split("#");
  const target = file ? join(dirname(page), file) : page;
  return !existsSync(target) || (anchor !== undefined && !anchorsOf(read(target)).includes(anchor));
}

/** The words of each call of one of our programs, in a page's code. In a transcript, only what is typed counts. */
function callsOf(text) {
  const blocks = [...text.matchAll(FENCED)].flatMap(([, language, body]) => {
    if (language === "console") return captures(body, /^\$ (.+)$/gm);
    return ["sh", "yaml"].includes(language)
      ? body.split("\n").map((line) => line.replace(/^\s*- (?:run: )?/, ""))
      : [];
  });
  return [...blocks, ...captures(text.replace(FENCED, ""), SPAN, 2)]
    .map((line) => line.replace(/"[^"]*"|'[^']*'|\$\([^)]*\)/g, "VALUE").replace(/\s#.*/, ""))
    .flatMap((line) => line.split(/\s(?:\||&&|>)\s/))
    .map((call) => call.replace(/^(?:\s*\w+=\S*)*/, "").match(/[^\s[\]]+/g) ?? [])
    .filter(([program]) => /^testloop(?:-mcp|-testgen)?$/.test(program));
}

const face = (terminal) => ({ tools: COMMANDS, plugins: PLUGINS, terminal });
const RUN = {
  testloop: (argv, terminal) => runTestloop(argv, face(terminal)),
  "testloop-testgen": (argv, terminal) => runTestgen(argv, face(terminal)),
  "testloop-mcp": (argv, terminal) => answerServerFlags(argv, terminal, PLUGINS),
};
const helps = new Map();

function helpOf(program, ...argv) {
  const key = [program, ...argv].join(" ");
  const run = (terminal) => RUN[program]([...argv, "--help"], terminal);
  if (!helps.has(key)) helps.set(key, printedBy(run));
  return helps.get(key);
}

/** The subcommand, or else the flags, that a call has and its program's help does not. */
async function unknownWords([program, ...words]) {
  const command = program === "testloop" && /^[a-z]/.test(words[0] ?? "") ? [words[0]] : [];
  const help = await helpOf(program, ...command);
  if (command.length > 0 && !help.startsWith(`Usage: testloop ${command[0]} `)) return command;
  const known = captures(help, /^ {2}(?:-\w, )?--([\w-]+)/gm);
  return words.filter((word) => /^-./.test(word) && !known.includes(word.replace(/^--?(?:no-)?|=.*/g, "")));
}

async function wrongCalls(text) {
  const calls = callsOf(text);
  const unknown = await Promise.all(calls.map(unknownWords));
  return calls.flatMap((words, at) => unknown[at].map((word) => `${word} in ${words.join(" ")}`));
}

test("the reference is that of today's schemas", async () => {
  expect(read(join(DOCS, "reference.md")), "Run `npm run docs`").toBe(await reference());
});

test("every link leads to a file and a heading", () => {
  const broken = PAGES.flatMap((page) =>
    linksOf(read(page))
      .filter((link) => leadsNowhere(link, page))
      .map((link) => `${relative(ROOT, page)}: ${link}`),
  );
  expect(broken).toEqual([]);
});

test("the index lists every page", () => {
  const listed = linksOf(read(join(DOCS, "README.md"))).map((link) => basename(link.split("#")[0]));
  expect(NAMES.filter((name) => name !== "README.md" && !listed.includes(name))).toEqual([]);
});

test("every command line has only subcommands and flags that exist", async () => {
  for (const page of PAGES) expect(await wrongCalls(read(page)), relative(ROOT, page)).toEqual([]);
});

test("those checks see a wrong link, subcommand and flag", async () => {
  const links = linksOf("[a](gone.md) [b](cli.md#gone) [c](#gone) [d](cli.md#pipes) [e](https://example.com) `[f](g)`");
  expect(links.filter((link) => leadsNowhere(link, PAGES[1]))).toEqual(["gone.md", "cli.md#gone", "#gone"]);
  const page = [
    "Use `testloop mend`, `testloop run --no-coverage` or `testloop-mcp --port 1`.",
    "```sh\ntestloop run --json | A=1 testloop fix - --bisect  # --comment\n```",
    "```console\n$ testloop verdict --changed-files $(git diff --name-only) --fast\ntestloop says --hello\n```",
  ];
  const words = (await wrongCalls(page.join("\n"))).map((fault) => fault.split(" ")[0]);
  expect(words).toEqual(["--bisect", "--fast", "mend", "--port"]);
});
