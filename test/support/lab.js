import { readFileSync } from "node:fs";
import { join } from "node:path";
import { withStages } from "../../src/run/stage/index.ts";
import { makeContext } from "./context.js";

/**
 * Opens a language's lab on the project at `root`, and traces it. `work` gets the tests by name, `linesOf(test, file)`,
 * and `judge`, which takes cases `[old text, new text, test]` and gives each back with its outcome as a fourth entry.
 */
export async function withTracedLab(language, root, files, work) {
  const context = makeContext();
  const project = { root, workspaceRoot: root, language: language.id, framework: language.frameworks[0] };
  const { outline } = await language.source();
  const patients = [];
  for (const path of files.map((file) => join(root, file))) {
    const text = readFileSync(path, "utf8");
    patients.push({ path, text, outline: await outline(path, text) });
  }
  await withStages(root, context, async (stages) => {
    const facilities = await (await stages.here()).equip(project, context);
    try {
      const workshop = { ...facilities, original: project, patients, failing: [], testFiles: [] };
      const lab = await (await language.lab())(workshop, context);
      const tests = new Map((await lab.trace(context)).map((test) => [test.name, test]));
      const linesOf = (name, file) => {
        const { path, text } = patients[files.indexOf(file)];
        return (tests.get(name).lines.get(path) ?? []).map((line) => text.split("\n")[line - 1].trim());
      };
      await work({ tests, linesOf, judge: (cases) => judge(cases, { lab, tests, patients, context }) });
    } finally {
      await facilities.close();
    }
  });
}

/** In the old text, `«` and `»` may mark the part that changes. Several tests give the number that passed. */
async function judge(cases, { lab, tests, patients, context }) {
  const trials = cases.map(([marked, text, names], at) => {
    const [, before = "", old = marked, after = ""] = /^(.*)«(.*)»(.*)$/s.exec(marked) ?? [];
    const { path, text: whole } = patients.find((patient) => patient.text.includes(before + old + after));
    const start = whole.indexOf(before + old + after) + before.length;
    const candidate = { id: at + 1, path, edit: { start, end: start + old.length, text } };
    return { candidate, tests: [names].flat().map((name) => tests.get(name)), spare: 1 };
  });
  const seen = cases.map((one) => one.slice(0, 3));
  const candidates = trials.map(({ candidate }) => candidate);
  await lab.load(candidates, context);
  const note = ({ candidate, tests }, { passed, excuse }) =>
    seen[candidate.id - 1].push(excuse ?? (tests.length > 1 ? passed.length : passed.length > 0 ? "passes" : "fails"));
  await lab.run(trials, note, context);
  return seen;
}
