import { UserError } from "../../../model/errors.ts";
import type { Captured } from "../../../model/project.ts";
import { clip } from "../../../model/text.ts";

export interface Span {
  file_name: string;
  line_start: number;
  is_primary: boolean;
  label?: string | null;
  expansion?: { span: Span } | null;
}

interface CargoMessage {
  executable?: string | null;
  target?: { name: string; kind: string[]; src_path: string };
  profile?: { test: boolean };
  message?: { level: string; message: string; spans: Span[]; code?: { code: string } | null };
}

export interface Diagnostic {
  isError: boolean;
  message: string;
  /** From the top of the workspace. */
  file?: string;
  line?: number;
}

export function messagesIn(output: string): CargoMessage[] {
  return output
    .split("\n")
    .filter((line) => line.startsWith('{"reason"') && line.trimEnd().endsWith("}"))
    .map((line) => JSON.parse(line) as CargoMessage);
}

/** The errors and warnings in cargo's JSON output. One inside a macro is placed where the macro is called. */
export function diagnosticsIn(output: string): Diagnostic[] {
  return messagesIn(output).flatMap(({ message }) => {
    if (!message || !/^(error|warning)/.test(message.level) || message.message.startsWith("aborting due")) return [];
    let span = message.spans.find((one) => one.is_primary);
    while (span?.expansion) span = span.expansion.span;
    return {
      isError: message.level !== "warning",
      message: message.message,
      file: span?.file_name,
      line: span?.line_start,
    };
  });
}

export function executableIn(output: string): string | undefined {
  return messagesIn(output).findLast(({ executable, profile }) => executable && profile?.test)?.executable ?? undefined;
}

export function requireSuccess(result: Captured, problem: string, advice: string): void {
  if (result.timedOut) {
    throw new UserError(
      "The time limit passed while Cargo was at work.",
      "What it has compiled is kept, so call again, or raise time_limit_s.",
    );
  }
  if (result.code === 0) return;
  const errors = diagnosticsIn(result.stdout).filter(({ isError }) => isError);
  const said = result.stderr.slice(Math.max(0, result.stderr.search(/^error/m))).split("\n");
  const lines =
    errors.length > 0 ? errors.map(({ file, line, message }) => (file ? `${file}:${line}: ` : "") + message) : said;
  const gist = lines
    .map((line) => line.trim())
    .filter(Boolean)
    .slice(0, errors.length > 0 ? 3 : 6);
  throw new UserError(`${problem}: ${clip(gist.join("; "), 400)}.`, advice);
}
