import { createWriteStream } from "node:fs";
import { open } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import { StringDecoder } from "node:string_decoder";
import type { Entry, ZipFile } from "yauzl";
import { messageOf, UserError } from "../model/errors.ts";
import { statNamed } from "./files.ts";

const MAX_ENTRIES = 1_000_000;

/** Whether a file begins as a zip archive does. */
export async function isZip(path: string): Promise<boolean> {
  if (!(await statNamed(path)).isFile()) return false;
  const file = await open(path).catch(() => undefined);
  if (!file) return false;
  try {
    const { buffer } = await file.read(Buffer.alloc(4), 0, 4, 0);
    return buffer.toString("latin1") === "PK\x03\x04";
  } finally {
    await file.close();
  }
}

/** Runs `work` on an open archive. `label` is what errors call it. */
export async function withZip<T>(path: string, work: (zip: Zip) => Promise<T>, label = path): Promise<T> {
  if (!(await statNamed(path)).isFile()) throw new UserError(`${label} is not a file.`, "Name the zip archive.");
  const { openPromise } = (await import("yauzl")).default;
  const file = await openPromise(path, { autoClose: false }).catch(async (error: unknown) => {
    throw (await isZip(path))
      ? damaged(label, error)
      : new UserError(`${label} is not a zip archive.`, "Check the path.");
  });
  try {
    if (file.entryCount > MAX_ENTRIES) throw new UserError(`${label} holds more than the limit of a million files.`);
    const entries = new Map<string, Entry>();
    try {
      for await (const entry of file.eachEntry()) entries.set(entry.fileName, entry);
    } catch (error) {
      throw damaged(label, error);
    }
    return await work(new Zip(file, entries, label));
  } finally {
    file.close();
  }
}

function damaged(label: string, error: unknown): UserError {
  const why = messageOf(error).split(". ", 1)[0];
  return new UserError(`${label} is damaged or cut short (${why}).`, "Download or record it again.");
}

/** Files are unpacked as streams, and one that outgrows its stated size is an error. So `size` can be trusted. */
export class Zip {
  readonly label: string;
  private readonly file: ZipFile;
  private readonly entries: ReadonlyMap<string, Entry>;

  constructor(file: ZipFile, entries: ReadonlyMap<string, Entry>, label: string) {
    this.file = file;
    this.entries = entries;
    this.label = label;
  }

  get names(): string[] {
    return [...this.entries.keys()];
  }

  /** Unpacked, in bytes. Undefined where there is no such file. */
  size(name: string): number | undefined {
    return this.entries.get(name)?.uncompressedSize;
  }

  /** A file's text, in pieces. An absent file has none. */
  async *text(name: string): AsyncIterable<string> {
    const decoder = new StringDecoder("utf8");
    for await (const bytes of this.bytes(name)) yield decoder.write(bytes);
    yield decoder.end();
  }

  /** The first `limit` characters of a file. */
  async head(name: string, limit: number): Promise<string> {
    let text = "";
    for await (const piece of this.text(name)) {
      text += piece;
      if (text.length >= limit) break;
    }
    return text.slice(0, limit);
  }

  /** The caller chooses the new file's path, so that no name in an archive decides where anything is written. */
  async extract(name: string, to: string): Promise<void> {
    await pipeline(this.bytes(name), createWriteStream(to, { flags: "wx" }));
  }

  private async *bytes(name: string): AsyncIterable<Buffer> {
    const entry = this.entries.get(name);
    if (!entry) return;
    try {
      yield* await this.file.openReadStreamPromise(entry);
    } catch (error) {
      throw damaged(this.label, error);
    }
  }
}
