import { join, resolve } from "node:path";
import type { Plugins } from "../../model/context.ts";
import { UserError } from "../../model/errors.ts";
import { packageRoot } from "../../system/assets.ts";
import { exists } from "../../system/files.ts";
import { type Addition, type Launch, type Machine, TOKEN_VARIABLE } from "./client.ts";
import type { Choice } from "./clients/index.ts";

/** What `--config-command` and `--config-http-url` ask for. */
export interface Wish {
  command?: string;
  url?: string;
}

const DEFAULT_URL = "http://127.0.0.1:8080/mcp";
const LOOPBACK = /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/;
/** What we read ourselves, and what builds of any language need in order to fetch. */
const VARIABLES = [
  ...["TESTLOOP_HISTORY", "TESTLOOP_HISTORY_NAME", "TESTLOOP_DATABASE_URL", "TESTLOOP_LLM_PROVIDER_CMD"],
  ...["XDG_CACHE_HOME", "SSL_CERT_FILE"],
  ...["HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy"],
];

/** Our entry for a client. A URL alone asks for HTTP. */
export async function additionFor(choice: Choice, wish: Wish, machine: Machine, plugins: Plugins): Promise<Addition> {
  const { client, overHttp = wish.url !== undefined && wish.command === undefined } = choice;
  if (!overHttp) return client.stdio(await launchOf(wish, machine), await variablesOf(plugins), machine);
  if (!client.http) throw new UserError(`${client.title}'s file takes no URL.`, "Leave out --config-http-url.");
  const url = wish.url ?? DEFAULT_URL;
  if (!isHttpUrl(url)) throw new UserError(`--config-http-url takes an http or https URL, such as ${DEFAULT_URL}.`);
  return client.http({ url, hasToken: Boolean(machine.env[TOKEN_VARIABLE]) || !LOOPBACK.test(new URL(url).hostname) });
}

export function isHttpUrl(text: string): boolean {
  return /^https?:\/\/[^/\s]\S*$/i.test(text) && URL.canParse(text);
}

/** Whole paths by default: a client that no shell started has neither Node.js nor us on its PATH. */
async function launchOf({ command }: Wish, { cwd }: Machine): Promise<Launch> {
  if (command?.trim() === "") throw new UserError("--config-command is empty.", "Give the program's name or path.");
  if (command) return { command: /^\.\.?[\\/]/.test(command) ? resolve(cwd, command) : command };
  const server = join(packageRoot(), "dist", "bin", "testloop-mcp.js");
  return { command: await lasting(process.execPath), args: [await lasting(server)] };
}

/** Homebrew removes a version's folder on upgrading, and keeps a link that follows. */
async function lasting(path: string): Promise<string> {
  const linked = path.replace(/\/Cellar\/([^/]+)\/[^/]+\//, "/opt/$1/");
  return (await exists(linked)) ? linked : path;
}

async function variablesOf({ languages }: Plugins): Promise<string[]> {
  const toolchains = await Promise.all(languages.map((language) => language.toolchain?.()));
  return [...toolchains.flatMap((toolchain) => toolchain?.variables ?? []), ...VARIABLES];
}
