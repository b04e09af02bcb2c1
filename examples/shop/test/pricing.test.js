import assert from "node:assert/strict";
import { test } from "node:test";
import { lineTotal } from "../src/pricing.js";

test("a line costs its price times its quantity", () => {
  assert.equal(lineTotal(250, 3), 750);
});
