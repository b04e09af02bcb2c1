import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { padding } from "../src/layout.js";

describe("layout", () => {
  it("pads to the width", () => {
    assert.equal(padding(12, 5), 7);
  });
});
