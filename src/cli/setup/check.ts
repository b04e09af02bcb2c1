import { basename, resolve } from "node:path";
import { UserError } from "../../model/errors.ts";
import { shellLine } from "../../model/text.ts";
import { exists } from "../../system/files.ts";
import { type Client, type Finding, isTable, type Machine, type Syntax, type Table } from "./client.ts";
import { CLIENTS } from "./clients/index.ts";
import { isHttpUrl } from "./entry.ts";
import { json } from "./json.ts";
import { whyNotRunnable } from "./runnable.ts";
import { isOurs, type Server, serversFor, serversIn } from "./servers.ts";
import { toml } from "./toml.ts";

const PLACEHOLDER = /\$\{([^{}]*)\}/g;
const error = (text: string): Finding => ({ level: "error", text });

/** Checks every server in one file, or in all that `--print-config=all` prints. `path` is absent for standard input. */
export async function checkConfig(text: string, path: string | undefined, machine: Machine): Promise<Finding[]> {
  const origin = path ?? "Standard input";
  const findings: Finding[] = [];
  for (const part of path?.endsWith(".toml") ? [text] : text.split(/^---\r?$/m)) {
    const body = part.replace(/^#.*/gm, "");
    const syntax = /^\s*[{/]/.test(body) || path?.endsWith(".json") ? json : toml;
    const document = syntax.parse(syntax === json ? body : part, origin);
    const client = CLIENTS.find((one) => one.syntax === syntax && (syntax === toml || isFileOf(one, path, machine)));
    const servers = client ? serversFor(client, document, machine) : serversIn(document.mcpServers ?? document.servers);
    for (const server of servers) findings.push(...(await checkServer(server, client ?? { syntax }, machine)));
  }
  if (findings.length > 0) return findings;
  throw new UserError(`${origin} lists no MCP server where its client looks.`, "`testloop init CLIENT` adds ours.");
}

function isFileOf(client: Client, path: string | undefined, machine: Machine): boolean {
  return path === client.userFile(machine) || Boolean(client.projectFile && path?.endsWith(client.projectFile));
}

export async function checkServer(
  server: Server,
  { syntax, review }: Pick<Client, "syntax" | "review">,
  machine: Machine,
): Promise<Finding[]> {
  const { name, entry } = server;
  const isOff = entry.enabled === false || entry.disabled === true;
  const findings: Finding[] = isOff
    ? [{ level: "warning", text: "It is turned off." }]
    : [await checkTarget(entry, syntax, machine), ...((isOurs(server) && review?.(entry)) || [])];
  const hasError = findings.some(({ level }) => level === "error");
  return findings
    .filter(({ level }) => !hasError || level !== "ok")
    .map(({ level, text }) => ({ level, text: `${name}: ${text}` }));
}

async function checkTarget(entry: Table, syntax: Syntax, machine: Machine): Promise<Finding> {
  const { command, url, args = [], cwd, env } = entry;
  const target = command || url;
  if (typeof target !== "string") return error("It needs a command or a url, as text.");
  if (!Array.isArray(args) || args.some((word) => typeof word !== "string")) {
    return error("Its args must be a list of texts.");
  }
  const expand = (text: string): string => (syntax.hasVariables ? expanded(text, machine) : text);
  const unknown = syntax.hasVariables && expand(target).match(PLACEHOLDER)?.[0];
  if (unknown) return { level: "warning", text: `Not checked, since ${unknown} has no value here.` };
  if (!command) return checkUrl(expand(target));
  const path = isTable(env) && typeof env.PATH === "string" ? { PATH: expand(env.PATH) } : {};
  const folder = resolve(machine.cwd, typeof cwd === "string" ? expand(cwd) : "");
  return checkCommand(expand(target), expand(args[0] ?? ""), {
    ...machine,
    cwd: folder,
    env: { ...machine.env, ...path },
  });
}

/** The rest of a URL may hold a key, so only its origin is shown. */
function checkUrl(url: string): Finding {
  if (!isHttpUrl(url)) return error("Its url is not a valid http or https URL.");
  return { level: "ok", text: `Its URL at ${new URL(url).origin} is valid.` };
}

async function checkCommand(command: string, firstArgument: string, machine: Machine): Promise<Finding> {
  const reason = await whyNotRunnable(command, machine);
  if (reason) {
    if (command.startsWith("~")) return error(`${reason} No shell reads a command, so write ~ in full.`);
    return error(/\s-/.test(command) ? `${reason} Arguments belong in args.` : reason);
  }
  const isScript = /^node(?:\.exe)?$/i.test(basename(command)) && /^[^-$][^$]*$/.test(firstArgument);
  const script = resolve(machine.cwd, firstArgument);
  if (isScript && !(await exists(script)) && !(await exists(`${script}.js`))) return error(`${script} does not exist.`);
  return { level: "ok", text: `${shellLine(isScript ? [command, firstArgument] : [command])} can run.` };
}

/** The placeholders of Claude Code, Cursor and VS Code. One that has no value stays. */
function expanded(text: string, { cwd, home, env }: Machine): string {
  return text.replace(PLACEHOLDER, (whole, inner: string) => {
    if (inner === "workspaceFolder") return cwd;
    if (inner === "userHome") return home;
    const [name = "", fallback] = inner.replace(/^env:/, "").split(":-");
    return env[name] || (fallback ?? whole);
  });
}
