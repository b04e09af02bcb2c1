import { readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect } from "vitest";
import { parse } from "yaml";
import { junit } from "../history/support.js";
import { makeProject, ROOT } from "../support/project.js";
import { attempt, run, SHIPPING_TOOLS } from "../support/shipping.js";
import { testWith } from "../support/toolchain.js";

const test = testWith(join(SHIPPING_TOOLS, "actionlint"));
const env = { PATH: SHIPPING_TOOLS + delimiter + process.env.PATH };

test("actionlint finds nothing in the workflows, nor shellcheck in their commands and the install script", () => {
  expect(run("actionlint", [], ROOT, env)).toBe("");
  expect(run("shellcheck", ["packaging/install.sh", "packaging/action.sh"], ROOT, env)).toBe("");
});

const read = (path) => readFileSync(join(ROOT, path), "utf8");

// actionlint reads an action only through a workflow that uses it.
test("the manual's workflow uses the action rightly", () => {
  const [, recipe] = read("docs/ci.md").match(/```yaml\n(name: [^`]+)```/);
  const lint = (workflow) => {
    const files = { "action.yml": read("action.yml"), ".github/workflows/tests.yml": workflow, ".git/HEAD": "" };
    return attempt("actionlint", [], makeProject({ files }), env).stdout;
  };
  const local = recipe.replace("OWNER/testloop@REF", "./");
  expect(lint(local)).toBe("");
  expect(lint(local.replace("expected-reports:", "expected:"))).toContain('input "expected" is not defined');
});

test("the action's step judges the reports, sets its outputs and fails", () => {
  const root = makeProject({
    files: { "a b/1.xml": junit({ adds: "F", sums: "P" }), "a b/2.xml": junit({ packs: "P" }) },
  });
  const { inputs, runs } = parse(read("action.yml"));
  const given = { reports: "a b/1.xml\na b/2.xml\n", base: "", verify: "false" };
  const variables = Object.entries(runs.steps[1].env).map(([name, value]) => {
    const [, input] = value.match(/inputs\.([\w-]+)/);
    return [name, given[input] ?? inputs[input].default];
  });
  const temp = makeProject();
  const runner = {
    GITHUB_ACTION_PATH: ROOT,
    GITHUB_ACTIONS: "",
    GITHUB_OUTPUT: join(temp, "outputs"),
    RUNNER_TEMP: temp,
  };
  expect(attempt("bash", ["-c", runs.steps[1].run], root, { ...Object.fromEntries(variables), ...runner }).status).toBe(
    1,
  );
  const outputs = parse(readFileSync(runner.GITHUB_OUTPUT, "utf8").replaceAll("=", ": "));
  expect(outputs.verdict).toBe("INVESTIGATE");
  expect(JSON.parse(readFileSync(outputs.json, "utf8")).summary).toContain("2 tests passed in 2 reports");
  expect(readFileSync(outputs.html, "utf8")).toContain("adds");
});
