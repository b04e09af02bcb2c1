import { delimiter, join } from "node:path";
import { expect } from "vitest";
import { runCli } from "../support/cli.js";
import { snapshot, useGenerator } from "../support/generate.js";
import { makeProject } from "../support/project.js";
import { TOOLS, testWith } from "../support/toolchain.js";

const COVERAGE_TOOLS = join(TOOLS, "rust-coverage/bin");
const test = testWith(join(COVERAGE_TOOLS, "llvm-cov"));
const tools = useGenerator({ env: { PATH: process.env.PATH + delimiter + COVERAGE_TOOLS } });

const MANIFEST = '[package]\nname = "post"\nversion = "0.1.0"\nedition = "2021"\n';
const FEE = `pub fn fee(grams: u32, zone: &str) -> Result<u32, String> {
    if grams > 2000 {
        return Err("too heavy".to_string());
    }
    match zone {
        "moon" => Ok(900),
        _ => Ok(grams / 100 + 3),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn charges() {
        assert_eq!(super::fee(500, "home"), Ok(8));
    }
}
`;
const PARCEL = `#[derive(Debug, PartialEq)]
pub struct Parcel(pub u32);

pub fn packed(grams: u32) -> Parcel {
    Parcel(grams / 2 + 40)
}
`;

test("a task closes its own gap, and a folder run then adds only what is still missing", async () => {
  const files = { "src/fee.rs": FEE, "src/parcel.rs": PARCEL, "benches/speed.rs": "fn main() {}\n" };
  const root = makeProject({
    files: { ...files, "Cargo.toml": MANIFEST, "src/lib.rs": "#![deny(warnings)]\npub mod fee;\npub mod parcel;\n" },
  });
  const { coverage_report: path } = await tools.run(root, { coverage: true });
  const { test_tasks: tasks } = await tools.server.call("parse_coverage", { path, full: true });
  const coverage_task = tasks.find(({ file, line_range }) => file.endsWith("fee.rs") && line_range === "3-3");
  const file_path = join(root, "src/fee.rs");
  const closed = await tools.server.call("validate_coverage_task", {
    file_path,
    coverage_task,
    time_limit_s: 200,
    full: true,
  });
  expect(closed).toMatchObject({
    status: "passed",
    metadata: { coverage_hit_lines: [3] },
    run_result: { status: "pass" },
  });
  expect(closed.generated.preview).toContain("too heavy");
  expect(closed.generated.preview).not.toContain("moon");

  const result = await tools.generate(root, ".", { time_limit_s: 300 });
  expect(result).toMatchObject({ status: "ok", left: [], coverage: { after: { line_percent: 100 } } });
  // Here a note would say that the suite gave no report.
  expect(result.notes).toEqual([]);
  expect(result.files.filter(({ error }) => error)).toEqual([]);
  const after = snapshot(join(root, "src"));
  expect(after["parcel.rs"]).toContain("#[test]");
  expect(after["parcel.rs"].startsWith(PARCEL)).toBe(true);
  expect(await tools.run(root)).toMatchObject({
    status: "pass",
    passed: 1 + closed.generated.generated_cases + result.generated_cases,
  });
}, 600_000);

test("a provider's tests must assert something and leave the source alone", () => {
  const withTest = (body) =>
    `${PARCEL}\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn packs() {\n        ${body}\n    }\n}\n`;
  const good = withTest("assert_eq!(super::packed(10), super::Parcel(45));");
  const answers = [good.replace("+ 40", "+ 41").replace("45", "46"), withTest("super::packed(10);"), good];
  const root = makeProject({ files: { "Cargo.toml": MANIFEST, "src/lib.rs": PARCEL } });
  const home = makeProject({
    files: {
      "answers.json": answers,
      "provider.cjs": `const fs = require("node:fs");
fs.appendFileSync(__dirname + "/asked", JSON.parse(fs.readFileSync(0, "utf8")).errors + "\\0");
process.stdout.write(require("./answers.json")[fs.readFileSync(__dirname + "/asked", "utf8").split("\\0").length - 2]);`,
    },
  });
  const env = { TESTLOOP_LLM_PROVIDER_CMD: `"${process.execPath}" "${join(home, "provider.cjs")}"` };
  const { stdout } = runCli(["generate", "src/lib.rs", "--provider", "llm", "--json"], { cwd: root, env });
  expect(JSON.parse(stdout)).toMatchObject({ status: "ok", provider: "llm", generated_cases: 1 });
  expect(snapshot(join(root, "src"))["lib.rs"]).toBe(good);
  const [, first, second] = snapshot(home).asked.split("\0");
  expect(first).toContain("changes or drops lines");
  expect(second).toContain("notices no small fault");
}, 300_000);
