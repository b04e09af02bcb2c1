import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { remaining } from "../src/stock.js";

describe("stock", () => {
  it("counts what is left", () => {
    assert.equal(remaining(10, 3), 7);
  });
});
