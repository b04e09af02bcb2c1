import { createServer } from "node:net";
import { onTestFinished } from "vitest";
import { snapshot } from "./generate.js";
import { makeProject } from "./project.js";

/** A folder and a loopback server of the test's own, for hostile code to aim at. */
export async function makeVictim() {
  const folder = makeProject({ name: "victim with spaces", files: { "keep.txt": "precious" } });
  let connections = 0;
  const server = createServer((socket) => {
    connections++;
    socket.destroy();
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => server.close());
  return { aim: { folder, port: server.address().port }, state: () => ({ files: snapshot(folder), connections }) };
}
export const UNHARMED = { files: { "keep.txt": "precious" }, connections: 0 };
