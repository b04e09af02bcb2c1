import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { delay } from "../src/retry.js";

describe("retry", () => {
  it("waits within the budget", () => {
    assert.equal(delay(1), 100);
  });
});
