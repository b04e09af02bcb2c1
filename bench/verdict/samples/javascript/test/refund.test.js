import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { discounted } from "../src/price.js";

describe("refund", () => {
  it("never goes below zero", () => {
    assert.equal(discounted(1000, 150), 0);
  });
});
