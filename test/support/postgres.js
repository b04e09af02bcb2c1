import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { globSync } from "tinyglobby";

const [debianFolder] = globSync("/usr/lib/postgresql/*/bin/initdb", { absolute: true }).sort().reverse();
export const postgresProgram = (name) => (debianFolder ? join(debianFolder, "..", name) : name);
export const PASSWORD = "s3cret/p@ss";
const NOBODY = 65534;

/** A private server on a socket in a folder of its own. `settings` are such as `fsync=off`. */
export async function startPostgres(settings = []) {
  const folder = mkdtempSync(join(tmpdir(), "testloop-pg-"));
  // PostgreSQL refuses to run as root.
  const options = { cwd: folder, ...(process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : {}) };
  if (options.uid) chownSync(folder, NOBODY, NOBODY);
  writeFileSync(join(folder, "password"), PASSWORD, { mode: 0o644 });
  const flags = ["--username=tester", "--pwfile=password", "--auth=scram-sha-256", "--encoding=UTF8", "--locale=C"];
  execFileSync(postgresProgram("initdb"), [...flags, "--no-sync", "data"], options);
  const args = ["-D", "data", "-k", folder, ...["listen_addresses=", ...settings].flatMap((one) => ["-c", one])];
  const server = spawn(postgresProgram("postgres"), args, { ...options, stdio: ["ignore", "ignore", "pipe"] });
  const exited = once(server, "exit");
  let log = "";
  await new Promise((ready, fail) => {
    server.stderr.on("data", (text) => {
      log += text;
      if (log.includes("ready to accept connections")) ready();
    });
    exited.then(() => fail(new Error(`PostgreSQL did not start:\n${log}`)));
  });
  return {
    url: (password = PASSWORD, database = "postgres") =>
      `postgres://tester:${encodeURIComponent(password)}@/${database}?host=${encodeURIComponent(folder)}`,
    async stop() {
      server.kill("SIGINT");
      await exited;
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
