import { delimiter, join } from "node:path";
import { expect } from "vitest";
import { ROOT } from "../support/project.js";
import { run, SHIPPING_TOOLS } from "../support/shipping.js";
import { testWith } from "../support/toolchain.js";

const test = testWith(join(SHIPPING_TOOLS, "actionlint"));
const env = { PATH: SHIPPING_TOOLS + delimiter + process.env.PATH };

test("actionlint finds nothing in the workflows, nor shellcheck in their commands and the install script", () => {
  expect(run("actionlint", [], ROOT, env)).toBe("");
  expect(run("shellcheck", ["packaging/install.sh"], ROOT, env)).toBe("");
});
