import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { add } from "../src/money.js";

describe("money", () => {
  it("adds two amounts", () => {
    assert.equal(add(2, 3), 5);
  });
});
