import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { reasonFor, useGenerator } from "../support/generate.js";
import { makeProject } from "../support/project.js";
import { testWith } from "../support/toolchain.js";

const APPLICATION = "test/fixtures/generate/go/notes";
const test = testWith("go", ["list", "-C", APPLICATION, "github.com/gin-gonic/gin"]);
const tools = useGenerator();

test("drives Gin and net/http handlers over fakes, and notices a planted fault", async () => {
  const root = makeProject({ from: APPLICATION });
  const run = (program, ...args) => spawnSync(program, args, { cwd: root, encoding: "utf8" });
  const result = await tools.generate(root, "api/api.go", { time_limit_s: 240 });
  expect(result).toMatchObject({ status: "ok" });
  expect(result.suspected_bugs ?? []).toEqual([]);
  expect(run("gofmt", "-l", ".").stdout).toBe("");

  const shown = [
    /serveGin\("\/notes\/:id", tt\.req, s\.remove\)/,
    /servePattern\("\/\{id\}", /,
    /responds 201/,
    /responds 401/,
    /responds 405/,
    /responds 500 when Save fails/,
    /store\.ErrNotFound/,
    /"notify":"user@example\.com"/,
    /confirm first/,
  ];
  for (const pattern of shown) expect(result.text).toMatch(pattern);
  expect(reasonFor(result, "Health")).toContain("needs a stub");
  expect(reasonFor(result, "Opening")).toContain("the clock");

  const source = join(root, "api/api.go");
  writeFileSync(source, readFileSync(source, "utf8").replace("s.notes.Delete(c, id)", "s.notes.Delete(c, id+1)"));
  expect(run("go", "test", "./api").stdout).toContain("--- FAIL: TestServer_remove");
}, 300_000);
