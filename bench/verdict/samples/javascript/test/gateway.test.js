import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:net";
import { describe, it } from "node:test";
import { ping } from "../src/gateway.js";

describe("gateway", () => {
  it("reaches the server", async () => {
    const server = createServer((socket) => socket.destroy()).listen(0, "127.0.0.1");
    await once(server, "listening");
    try {
      assert.equal(await ping(server.address().port), true);
    } finally {
      server.close();
    }
  });
});
