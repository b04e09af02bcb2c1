import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { drain } from "../src/jobs.js";

describe("jobs", () => {
  it("drains the queue", async () => {
    assert.equal(await drain(2), 2);
  });
});
