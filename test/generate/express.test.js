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
  expect(result.text).toContain(`responds 404 "No such book" when findBook finds nothing`);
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

test("a TypeScript service gets Jest tests with its database stubbed", async () => {
  const packages = ["jest", "ts-jest", "typescript", "@types/jest"];
  const root = makeProject({ from: "test/fixtures/members", packages });
  const result = await tools.generate(root, "src/members.ts", { time_limit_s: 200 });
  expect(result).toMatchObject({ status: "ok", missed: [], coverage: { after: { line_percent: 100 } } });
  const text = readFileSync(join(root, "src/members.test.ts"), "utf8");
  expect(text).toContain('jest.mock("./db"');
  expect(text).toContain('it("fails with 404 when db.member.findUnique finds nothing"');
  expect(text).toContain('contact: "user@example.com"');
  expect(text).toContain("toHaveBeenCalledWith({ where: { id: 1 }, data: { suspended: true } })");
  // The test of a missing member sets up no update.
  expect(text.match(/update as jest\.Mock/g)).toHaveLength(1);
}, 300_000);

test("a decorated class gets stubs for what a container would supply", async () => {
  const root = makeProject({
    from: "test/fixtures/members",
    packages: ["jest", "ts-jest", "typescript", "@types/jest"],
  });
  const result = await tools.generate(root, "src/invitations.ts", { time_limit_s: 200 });
  expect(result).toMatchObject({ suspected_bugs: [], coverage: { after: { line_percent: 100 } } });
  expect(result.text).toContain("new Invitations(signer as never, {} as never)");
  expect(result.text).not.toContain("new Invitation(");
  expect(result.text.match(/revoke: jest/g)).toHaveLength(1);
}, 300_000);
