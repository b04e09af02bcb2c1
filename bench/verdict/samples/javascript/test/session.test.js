import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { enter, leave, visitors } from "../src/session.js";

describe("session", () => {
  it("counts a visit", () => {
    enter();
    assert.ok(visitors() > 0);
    leave();
  });

  it("starts with nobody", () => {
    assert.equal(visitors(), 0);
  });
});
