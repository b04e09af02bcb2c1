import { UserError } from "../../model/errors.ts";
import type { Paint } from "../../render/paint.ts";
import { oneLine } from "../../render/printable.ts";
import { paintFor, type Terminal, write } from "../terminal.ts";
import type { Finding } from "./client.ts";

export interface Section {
  heading?: string;
  findings: Finding[];
}

const COLOURS: Record<Finding["level"], keyof Paint> = { ok: "good", warning: "warn", error: "bad" };

/** Prints the sections. Returns whether they hold an error. */
export async function report(sections: readonly Section[], terminal: Terminal): Promise<boolean> {
  const paint = paintFor(terminal);
  const lines = sections.flatMap(({ heading, findings }) => [
    ...(heading ? [paint.strong(oneLine(heading))] : []),
    ...findings.map(({ level, text }) => `${heading ? "  " : ""}${paint[COLOURS[level]](level)}: ${oneLine(text)}`),
  ]);
  await write(terminal.stdout, `${lines.join("\n")}\n`);
  return sections.some(({ findings }) => findings.some(({ level }) => level === "error"));
}

/** For `catch`, where what cannot be read is itself the finding. */
export function asFindings(error: unknown): Finding[] {
  if (!(error instanceof UserError)) throw error;
  return [{ level: "error", text: error.message }];
}
