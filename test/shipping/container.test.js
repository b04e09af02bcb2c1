// No engine is needed: the Dockerfile's own commands are run here. Its base images and toolchains are not tested.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, realpathSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { delimiter, join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { makeProject, ROOT } from "../support/project.js";
import { attempt, copyCheckout, plainEnvironment, run, SHIPPING_TOOLS } from "../support/shipping.js";
import { testWith } from "../support/toolchain.js";

const COMPOSE = join(SHIPPING_TOOLS, "docker-compose");
const test = testWith(COMPOSE, ["version"]);
const TOKEN = "0123456789abcdef0123456789abcdef";
const linesOf = (file) => readFileSync(join(ROOT, file), "utf8").replaceAll("\\\n", " ").split("\n");

/** The Dockerfile's stages, each as a function from an instruction's name to the arguments of all its uses. */
function stages() {
  const texts = linesOf("Dockerfile")
    .join("\n")
    .split(/^FROM /m)
    .slice(1);
  return texts.map((text) => (name) => [...text.matchAll(new RegExp(`^${name} (.*)`, "gm"))].map((match) => match[1]));
}

/** Runs the first stage on the files that .dockerignore lets through, and installs into `prefix`. */
function build(prefix) {
  const context = makeProject();
  const rules = linesOf(".dockerignore");
  expect(rules).toContain("*");
  copyCheckout(context, (file) => rules.includes(`!${file.split("/")[0]}`));
  // Our own libraries stand for those of `npm ci`, which package.test.js runs.
  symlinkSync(realpathSync(join(ROOT, "node_modules")), join(context, "node_modules"));
  for (const command of stages()[0]("RUN").filter((line) => !line.startsWith("npm ci ")))
    run("sh", ["-c", command.replaceAll("/opt/testloop", '"$TARGET"')], context, { TARGET: prefix });
}

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

test("the image's build gives a server that demands the token, and its health check tells up from down", async () => {
  const prefix = makeProject();
  build(prefix);
  const image = stages().at(-1);
  expect(image("USER").at(-1)).toMatch(/^[1-9]\d*:/);

  const [workspace, port] = [makeProject(), await freePort()];
  const commandOf = (json) => JSON.parse(json.replace(/(127\.0\.0\.1)?:8080/, `127.0.0.1:${port}`));
  const [check, ...checkArgs] = commandOf(image("HEALTHCHECK")[0].split(" CMD ")[1]);
  const health = () => attempt(check, checkArgs, workspace).status;
  expect(health()).toBe(1);

  const [program, ...args] = commandOf(image("CMD")[0].replace("/workspace", workspace));
  const env = {
    ...plainEnvironment(),
    PATH: join(prefix, "bin") + delimiter + process.env.PATH,
    TESTLOOP_TOKEN: TOKEN,
  };
  const server = spawn(program, args, { cwd: workspace, env, stdio: "ignore" });
  onTestFinished(() => server.kill("SIGKILL"));
  await expect.poll(health, { timeout: 30_000, interval: 200 }).toBe(0);
  expect((await fetch(`http://127.0.0.1:${port}/mcp`, { method: "POST" })).status).toBe(401);
  server.kill("SIGTERM");
  await once(server, "exit");
}, 300_000);

test("the compose file serves port 8080, and is refused without a token or a folder", () => {
  const config = (env) => attempt(COMPOSE, ["--env-file", "/dev/null", "config", "--format", "json"], ROOT, env);
  const settings = { TESTLOOP_TOKEN: TOKEN, TESTLOOP_PROJECTS: makeProject() };
  const { testloop } = JSON.parse(config(settings).stdout).services;
  expect(testloop).toMatchObject({
    user: "1000:1000",
    environment: { TESTLOOP_TOKEN: TOKEN },
    ports: [{ host_ip: "127.0.0.1", published: "8080", target: 8080 }],
    volumes: [{ source: settings.TESTLOOP_PROJECTS, target: "/workspace" }, { type: "volume" }],
  });
  expect(testloop.environment.TESTLOOP_DATABASE_URL).toBe("");
  const shared = { ...settings, COMPOSE_PROFILES: "postgres", TESTLOOP_DATABASE_PASSWORD: "secret" };
  expect(JSON.parse(config(shared).stdout).services).toMatchObject({
    testloop: { environment: { TESTLOOP_DATABASE_URL: "postgres://testloop:secret@postgres/testloop" } },
    postgres: { environment: { POSTGRES_USER: "testloop", POSTGRES_PASSWORD: "secret" } },
  });
  for (const name of Object.keys(settings)) {
    const { status, stderr } = config({ ...settings, [name]: "" });
    expect(status).not.toBe(0);
    expect(stderr).toContain(name);
  }
});
