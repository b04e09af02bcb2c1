import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { save } from "../src/store.js";

describe("store", () => {
  it("saves a row", async () => {
    assert.equal(await save(4), 5);
  });
});
