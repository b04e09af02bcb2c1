import { isAscii, isUtf8 } from "node:buffer";
import { readSync } from "node:fs";
import { open } from "node:fs/promises";
import { StringDecoder } from "node:string_decoder";
import { setImmediate } from "node:timers/promises";
import { messageOf, UserError } from "../model/errors.ts";
import { encodingOf, statNamed } from "../system/files.ts";

/** A report or log: its text, or the absolute path of its file. */
export type Input = { text: string } | { path: string };

export interface OpenInput {
  /** The start of the text, for `Format.sniff`. */
  head: string;
  /** The whole text, head included, decoded and without a byte-order mark. Each call reads it from the start. */
  chunks(): AsyncIterable<string>;
}

const MAX_BYTES = 4 * 1024 ** 3;
/** Small enough that V8 keeps a chunk among its young objects, which cost little to free. */
const CHUNK_BYTES = 64 * 1024;
const READS_PER_TURN = 32;

export function requireReportSize(path: string, bytes: number): void {
  if (bytes > MAX_BYTES) throw new UserError(`${path} is larger than the limit of 4 GB for one report.`);
}

export async function openInput(input: Input, signal: AbortSignal): Promise<OpenInput> {
  if ("path" in input) {
    const facts = await statNamed(input.path);
    if (!facts.isFile()) throw new UserError(`${input.path} is not a file.`, "Name the report's file.");
    requireReportSize(input.path, facts.size);
  }
  const chunks = (): AsyncIterable<string> => ("path" in input ? decodeFile(input.path, signal) : slices(input.text));
  for await (const head of chunks()) return { head, chunks };
  return { head: "", chunks };
}

async function* slices(text: string): AsyncIterable<string> {
  for (let at = text.startsWith("\ufeff") ? 1 : 0; at < text.length; at += CHUNK_BYTES) {
    yield text.slice(at, at + CHUNK_BYTES);
  }
}

async function* decodeFile(path: string, signal: AbortSignal): AsyncIterable<string> {
  const file = await open(path).catch((error: unknown) => {
    throw new UserError(`${path} cannot be read: ${messageOf(error)}.`);
  });
  try {
    const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
    let decoder: Decoder | undefined;
    for (let reads = 1; ; reads++) {
      // A read that waits for a thread costs more than it parses, so we only step aside now and then.
      if (reads % READS_PER_TURN === 0) await setImmediate();
      signal.throwIfAborted();
      const bytes = buffer.subarray(0, readSync(file.fd, buffer));
      if (bytes.length === 0) break;
      decoder ??= decoderFor(bytes);
      const text = decoder.write(bytes);
      yield reads === 1 ? text.replace(/^\ufeff/, "") : text;
    }
    const rest = decoder?.end();
    if (rest) yield rest;
  } finally {
    await file.close();
  }
}

type Decoder = Pick<StringDecoder, "end"> & { write(bytes: Buffer): string };

/** For UTF-8, Node's own decoder is several times as fast as the standard one. */
function decoderFor(head: Buffer): Decoder {
  const encoding = encodingOf(head);
  const label = encoding === "utf-8" ? declaredEncoding(head) : encoding;
  if (label === undefined) return new StringDecoder("utf8");
  const decoder = new TextDecoder(label);
  return { write: (bytes) => decoder.decode(bytes, { stream: true }), end: () => decoder.decode() };
}

/** The encoding that XML declares, unless the bytes show that the file was since saved as UTF-8. */
function declaredEncoding(head: Buffer): string | undefined {
  const label = /^<\?xml\s[^>]*encoding=["']([\w.:-]+)/.exec(head.toString("latin1", 0, 200))?.[1];
  if (!label || /^utf/i.test(label) || (!isAscii(head) && isUtf8(head))) return undefined;
  try {
    return new TextDecoder(label).encoding;
  } catch {
    return undefined;
  }
}
