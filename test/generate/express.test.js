import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { useGenerator } from "../support/generate.js";
import { makeProject, writeFiles } from "../support/project.js";

const tools = useGenerator();

test("an Express router gets tests with its store stubbed, which notice planted faults", async () => {
  const root = makeProject({ from: "test/fixtures/express", packages: ["express", "vitest", "zod"] });
  const result = await tools.generate(root, "src/books.js", { time_limit_s: 200 });
  expect(result).toMatchObject({ status: "ok", missed: [], coverage: { after: { line_percent: 100 } } });
  expect(result.text).toContain('vi.mock("@/store.js"');
  expect(result.text).toContain('branch: "north"');
  expect(result.text).not.toContain("supertest");
  expect(await tools.run(root)).toMatchObject({ status: "pass", passed: result.generated_cases });

  // One fault in each unit, so that one run shows them all.
  const faulty = readFileSync(join(root, "src/books.js"), "utf8")
    .replace("status(404)", "status(400)")
    .replace("book: req.params.id, ", "")
    .replace("mailer.send(loan.email, ", "mailer.send(");
  writeFiles(root, { "src/books.js": faulty });
  const failures = JSON.stringify((await tools.run(root, { full: true })).failures);
  for (const unit of ["GET /books/:id", "POST /books/:id/loans", "remind"]) expect(failures).toContain(unit);
}, 300_000);
