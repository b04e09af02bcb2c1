import { homedir } from "node:os";
import { join } from "node:path";
import type { Terminal } from "../terminal.ts";

export type Table = Record<string, unknown>;

export const SERVER_NAME = "testloop";
export const TOKEN_VARIABLE = "TESTLOOP_TOKEN";

/** What decides where a client keeps its files. */
export interface Machine {
  platform: NodeJS.Platform;
  home: string;
  cwd: string;
  env: Terminal["env"];
}

/** How a client starts the server. */
export interface Launch {
  command: string;
  args?: string[];
}

export interface Endpoint {
  url: string;
  /** Clients refuse an entry that names an unset variable, so the token is named only where there is one. */
  hasToken: boolean;
}

/** What a client's file gains. */
export interface Addition {
  entry: Table;
  /** A value that the client asks its user for, which goes in the file's `inputs`. */
  input?: Table & { id: string };
}

export interface Finding {
  level: "ok" | "warning" | "error";
  text: string;
}

export interface Syntax {
  /** Throws a `UserError` that says where `origin` is malformed. It quotes nothing: these files hold secrets. */
  parse(text: string, origin: string): Table;
  /** `text`, which parses, with our server under `key`. Characters are only ever inserted. */
  add(text: string, key: string, addition: Addition, origin: string): string;
  /** Whether clients of this syntax replace `${NAME}` in an entry. */
  hasVariables: boolean;
}

export interface Client {
  id: string;
  title: string;
  syntax: Syntax;
  /** The key of its table of servers. */
  key: string;
  /** Relative to the project. */
  projectFile?: string;
  /** A file of the project that the client reads too, and that `init` leaves alone. */
  otherProjectFile?: string;
  userFile(machine: Machine): string;
  /** `variables` names what the server and the toolchains read from the environment. */
  stdio(launch: Launch, variables: readonly string[], machine: Machine): Addition;
  http?(endpoint: Endpoint): Addition;
  /** Servers for this project that its file holds outside `key`. */
  moreServers?(document: Table, machine: Machine): unknown;
  /** What this client in particular would do wrong with an entry of ours. */
  review?(entry: Table): Finding[];
  /** What the user does once the entry is there. */
  next: string;
}

export function machineOf(terminal: Terminal): Machine {
  return { platform: process.platform, home: homedir(), cwd: terminal.cwd(), env: terminal.env };
}

/** Where desktop applications keep their settings. */
export function applicationData({ platform, home, env }: Machine): string {
  if (platform === "darwin") return join(home, "Library", "Application Support");
  if (platform === "win32") return env.APPDATA || join(home, "AppData", "Roaming");
  return env.XDG_CONFIG_HOME || join(home, ".config");
}

/** The project's file where the client has one, else the user's. */
export function usualFile(client: Client, machine: Machine): string {
  return client.projectFile ? join(machine.cwd, client.projectFile) : client.userFile(machine);
}

/** The header of an entry, with the client's own placeholder for the token. */
export function bearer({ hasToken }: Endpoint, placeholder: string): Table {
  return hasToken ? { headers: { Authorization: `Bearer \${${placeholder}}` } } : {};
}

export function isTable(value: unknown): value is Table {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function lineEndOf(text: string): string {
  return text.includes("\r\n") ? "\r\n" : "\n";
}
