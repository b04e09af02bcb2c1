import { afterAll, beforeAll, test } from "vitest";
import { FRAMEWORKS, halfTestedProject, playLoop } from "./support/loop.js";
import { makeProject } from "./support/project.js";
import { startServer } from "./support/server.js";

let server;
beforeAll(async () => {
  server = await startServer();
});
afterAll(() => server.close());

test.each(FRAMEWORKS)("the whole loop runs on %s, in a path with a space and Chinese characters", async (framework) => {
  await playLoop(server, makeProject({ ...halfTestedProject(framework), name: "my 商店" }), framework);
});
