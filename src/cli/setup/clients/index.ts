import { UserError } from "../../../model/errors.ts";
import type { Client } from "../client.ts";
import { claude } from "./claude.ts";
import { claudeDesktop } from "./claude-desktop.ts";
import { codex } from "./codex.ts";
import { cursor } from "./cursor.ts";
import { vscode } from "./vscode.ts";

export const CLIENTS: readonly Client[] = [codex, claude, claudeDesktop, cursor, vscode];

/** A client, and whether it was named as one that connects over HTTP. */
export interface Choice {
  client: Client;
  overHttp?: boolean;
}

export const CHOICES: ReadonlyMap<string, Choice> = new Map(
  CLIENTS.flatMap((client): [string, Choice][] => [
    [client.id, { client }],
    ...(client === codex ? [["codex-http", { client, overHttp: true }] as [string, Choice]] : []),
  ]),
);

const ALIASES = new Map([
  ["claude-code", "claude"],
  ["http", "codex-http"],
]);

export function choiceNamed(name: string): Choice {
  const choice = CHOICES.get(ALIASES.get(name) ?? name);
  if (!choice)
    throw new UserError(`"${name}" is not a known client.`, `Name one of ${[...CHOICES.keys()].join(", ")}.`);
  return choice;
}
