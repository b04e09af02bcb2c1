import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { reasonFor, useGenerator } from "../support/generate.js";
import { makeProject, writeFiles } from "../support/project.js";
import { TOOLS, testWith } from "../support/toolchain.js";

const tools = useGenerator();
const MODULES = join(TOOLS, "react/node_modules");
const test = testWith(process.execPath, ["--check", join(MODULES, "@testing-library/react/pure.js")]);

test("components and hooks get tests by role and text that notice a planted fault", async () => {
  const root = makeProject({ from: "test/fixtures/react-app" });
  symlinkSync(MODULES, join(root, "node_modules"), "junction");

  const result = await tools.generate(root, "src/basket.jsx", { time_limit_s: 280 });
  expect(result.text).toContain("<CurrencyProvider>");
  expect(result.text).toContain('fireEvent.click(screen.getByRole("button", { name: "Order" }))');
  expect(result.text).toContain('expect(screen.getByText("An email address is needed")).toBeInTheDocument()');
  expect(result.text).toContain("expect(result.current.quantity).toBe(2)");
  expect(result.text).toContain('vi.mock("./stock.js"');
  expect(result.text).toContain('shows "The stock is unknown" when loadStock fails');
  expect(result.text).toContain('expect(loadStock).toHaveBeenCalledWith("main")');
  expect(result.text).not.toMatch(/Snapshot/);
  expect(reasonFor(result, "Greeting")).toMatch(/needs set-up.*Session provider/);
  expect(result.suspected_bugs ?? []).toEqual([]);
  expect(await tools.run(root)).toMatchObject({ status: "pass", passed: result.generated_cases });

  const source = readFileSync(join(root, "src/basket.jsx"), "utf8");
  writeFiles(root, { "src/basket.jsx": source.replace("onOrder({ email, quantity })", "onOrder({ email })") });
  expect((await tools.run(root)).status).toBe("fail");
}, 360_000);
