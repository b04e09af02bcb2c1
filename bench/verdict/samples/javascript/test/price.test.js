import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { discounted, total } from "../src/price.js";

describe("price", () => {
  it("totals the lines", () => {
    assert.equal(total([100, 250]), 350);
  });

  it("takes off a discount", () => {
    assert.equal(discounted(1000, 10), 900);
  });
});
