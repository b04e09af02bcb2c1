import { once } from "node:events";
import { realpath } from "node:fs/promises";
import { createServer as createListener, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { hostname } from "node:os";
import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Plugins } from "../../model/context.ts";
import { codeOf, messageOf, UserError } from "../../model/errors.ts";
import { statNamed } from "../../system/files.ts";
import { confineTo, isInside } from "../../system/roots.ts";
import { ownFolders } from "../../system/scratch.ts";
import { handleSignals } from "../../system/shutdown.ts";
import { gateCalls } from "../../tools/invoke.ts";
import { createServer } from "../server.ts";
import { type Access, nameIn } from "./access.ts";
import { type Address, addressFor } from "./address.ts";
import { Calls } from "./calls.ts";
import { Endpoint } from "./endpoint.ts";
import { LIMITS } from "./limits.ts";
import { withinRoots } from "./projects.ts";

export interface HttpOptions {
  addr: string;
  stateless: boolean;
  roots: readonly string[];
  allowedHosts: readonly string[];
  token: string | undefined;
}

/** Longer than the minute for which proxies keep a connection, so that they never reuse one that we are closing. */
const KEEP_ALIVE_MS = 65_000;
/** How long stopped calls may take to say so. */
const WIND_UP_MS = 2000;

/** Serves until a signal ends the process. Exits with 2 if it cannot start. */
export async function serveOverHttp(plugins: Plugins, options: HttpOptions): Promise<void> {
  try {
    await start(withinRoots(plugins), { ...options, token: options.token?.trim() || undefined });
  } catch (error) {
    say(messageOf(error));
    process.exitCode = 2;
  }
}

async function start(plugins: Plugins, options: HttpOptions): Promise<void> {
  const address = addressFor(options.addr, options.token !== undefined);
  const access = accessFor(options, address);
  const roots = await Promise.all(options.roots.map(realFolder));
  const here = await realpath(".");
  const cwd = roots.some((root) => isInside(here, root)) ? here : (roots[0] ?? here);
  confineTo({ roots, isOwn: await ownFolders(roots) });
  const calls = new Calls();
  gateCalls(calls.gate);
  const endpoint = new Endpoint(() => createServer(plugins, cwd), access, options.stateless);
  const listener = createListener({ keepAliveTimeout: KEEP_ALIVE_MS }, (...pair) => void endpoint.handle(...pair));
  listener.maxConnections = LIMITS.connections;
  const url = await listen(listener, address);
  // A fault in one call must not end those of other clients, nor must a log that nobody reads.
  process.on("unhandledRejection", (error) => say(`${error instanceof Error ? error.stack : error}`));
  process.stderr.on("error", () => {});
  listener.on("error", (error) => say(error.message));
  drainOnSignals(listener, endpoint, calls);
  if (address.notice) say(address.notice);
  say(
    `Listening on ${url} (${access.token ? "token required" : "loopback only, no token"}). Roots: ${roots.join(", ")}`,
  );
}

function accessFor({ token, allowedHosts }: HttpOptions, { host }: Address): Access {
  if (token === undefined) {
    if (allowedHosts.length === 0) return { token, names: [] };
    throw new UserError("--allow-host needs a token, as it lets other machines in.", "Set TESTLOOP_TOKEN.");
  }
  if (/[^!-~]/.test(token)) {
    throw new UserError("TESTLOOP_TOKEN cannot be sent in a header.", "Use printable ASCII with no spaces.");
  }
  const odd = allowedHosts.find((name) => nameIn(name) === "");
  if (odd !== undefined) {
    throw new UserError(`--allow-host ${odd} is not a host's name.`, "Write it as mcp.example.com, with no scheme.");
  }
  return { token, names: [hostname(), host ?? "", ...allowedHosts].map(nameIn).filter(Boolean) };
}

async function realFolder(root: string): Promise<string> {
  if (root === "" || !(await statNamed(resolve(root))).isDirectory()) {
    throw new UserError(`--root "${root}" is not a folder.`);
  }
  return realpath(root);
}

async function listen(listener: Server, { host, port }: Address): Promise<string> {
  await once(listener.listen({ host, port }), "listening").catch((error: unknown) => {
    const cause = codeOf(error) === "EADDRINUSE" ? "the port is in use" : messageOf(error);
    throw new UserError(`Cannot listen on ${host ?? ""}:${port}: ${cause}.`, "Choose another --addr.");
  });
  const bound = listener.address() as AddressInfo;
  return `http://${bound.family === "IPv6" ? `[${bound.address}]` : bound.address}:${bound.port}/mcp`;
}

/** The first signal lets running calls finish. A second one, or the time limit, stops them. */
function drainOnSignals(listener: Server, endpoint: Endpoint, calls: Calls): void {
  handleSignals(async () => {
    const hurried = new Promise<void>((resolve) => handleSignals(resolve));
    say(`Shutting down. Running calls have ${LIMITS.drainMs / 1000} seconds to finish; signal again to stop them now.`);
    listener.close();
    calls.refuseNew();
    const drained = endpoint.drain();
    await Promise.race([drained, hurried, sleep(LIMITS.drainMs)]);
    calls.stopAll();
    await Promise.race([drained, sleep(WIND_UP_MS)]);
    await endpoint.close();
    // Exiting ends the children and removes the scratch folders that are left.
    process.exit(0);
  });
}

function say(message: string): void {
  process.stderr.write(`testloop-mcp: ${message}\n`);
}
