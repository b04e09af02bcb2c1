import { join } from "node:path";
import { expect, test } from "vitest";
import { sourceFinder } from "../../src/gaps/reported.ts";
import { makeContext } from "../support/context.js";
import { makeProject } from "../support/project.js";

test("an import path leads to the report's own module, and not to a neighbour of that name", async () => {
  const root = makeProject({ files: { "copy/go.mod": "module cart\n", "copy/cart.go": "", "cart/cart.go": "" } });
  const find = await sourceFinder([], join(root, "copy/cover.out"), makeContext());
  expect(await find("cart/cart.go")).toBe(join(root, "copy/cart.go"));
});
