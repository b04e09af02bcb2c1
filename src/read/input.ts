import { createReadStream } from "node:fs";
import { UserError } from "../model/errors.ts";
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
const CHUNK_BYTES = 256 * 1024;

export async function openInput(input: Input, signal: AbortSignal): Promise<OpenInput> {
  if ("path" in input) {
    const facts = await statNamed(input.path);
    if (!facts.isFile()) throw new UserError(`${input.path} is not a file.`, "Name the report's file.");
    if (facts.size > MAX_BYTES) throw new UserError(`${input.path} is larger than the limit of 4 GB for one report.`);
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
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  for await (const bytes of createReadStream(path, { highWaterMark: CHUNK_BYTES, signal })) {
    decoder ??= new TextDecoder(encodingOf(bytes));
    yield decoder.decode(bytes, { stream: true });
  }
  const rest = decoder?.decode();
  if (rest) yield rest;
}
