import { access, constants, readFile } from "node:fs/promises";
import { UserError } from "../../model/errors.ts";
import { printable } from "../../render/printable.ts";
import { encodingOf, exists, readText } from "../../system/files.ts";
import { writeUserFile } from "../../system/user-file.ts";
import type { Face } from "../execute.ts";
import { write } from "../terminal.ts";
import { checkServer } from "./check.ts";
import { type Addition, type Client, machineOf, SERVER_NAME, type Table, usualFile } from "./client.ts";
import { choiceNamed } from "./clients/index.ts";
import { additionFor, type Wish } from "./entry.ts";
import { report } from "./report.ts";
import { isOurs, type Server, serversIn } from "./servers.ts";

interface Stored {
  text: string;
  /** Absent where there is no file. */
  bytes?: Buffer;
  /** A text in the file's own encoding. */
  encode(text: string): Buffer;
}

const SHARING =
  "The entry holds this machine's paths. For a file that you commit, use --config-command testloop-mcp.\n";

/** Adds our entry to a client's file. Returns whether the file is left without the entry asked for, or it cannot work. */
export async function init(name: string, wish: Wish & { user?: boolean }, face: Face): Promise<boolean> {
  const { terminal, plugins } = face;
  const machine = machineOf(terminal);
  const choice = choiceNamed(name);
  const { client } = choice;
  if (wish.command !== undefined && (wish.url !== undefined || choice.overHttp)) {
    throw new UserError("An entry has a command or a URL, not both.", "Leave one out.");
  }
  const addition = await additionFor(choice, wish, machine, plugins);
  const path = wish.user ? client.userFile(machine) : usualFile(client, machine);
  const present = await addOnce(client, path, addition).catch((error: unknown) => {
    if (!(error instanceof UserError)) throw error;
    const wayOut = `Nothing was written. Mend that, or add what \`testloop-mcp --print-config=${name}\` prints yourself.`;
    throw new UserError(error.message, wayOut);
  });
  const differs = present !== undefined && targetOf(present.entry) !== targetOf(addition.entry);
  const said = present
    ? `${path} already has the server "${present.name}", so it was left as it is.\n`
    : `Added ${SERVER_NAME} to ${path}. ${client.next}\n`;
  const instead = `It differs from this one. Remove it and run this again, or edit it:\n${client.syntax.add("", client.key, addition, path)}`;
  const isShared = !present && path !== client.userFile(machine) && addition.entry.args !== undefined;
  await write(terminal.stdout, printable(said + (differs ? instead : "") + (isShared ? SHARING : "")));
  const findings = await checkServer(present ?? { name: SERVER_NAME, entry: addition.entry }, client, machine);
  return (await report([{ findings }], terminal)) || differs;
}

function targetOf({ command, args = [], url }: Table): string {
  return JSON.stringify([command, args, url]);
}

/** Returns the entry that was there, and then writes nothing. */
async function addOnce(client: Client, path: string, addition: Addition): Promise<Server | undefined> {
  const { syntax, key } = client;
  const { text, bytes, encode } = await load(path);
  const present = serversIn(syntax.parse(text, path)[key]).find(isOurs);
  if (present) return present;
  if (bytes) {
    if (!encode(text).equals(bytes)) throw new UserError(`${path} is neither UTF-8 nor UTF-16.`);
    // Replacing a file takes no right to write to it.
    await access(path, constants.W_OK).catch(() => Promise.reject(new UserError(`${path} is read-only.`)));
  }
  await writeUserFile(path, encode(syntax.add(text, key, addition, path)), bytes);
  return undefined;
}

async function load(path: string): Promise<Stored> {
  if (!(await exists(path))) return { text: "", encode: (text) => Buffer.from(text) };
  const text = await readText(path);
  const bytes = await readFile(path);
  const encoding = encodingOf(bytes);
  const plain = (some: string): Buffer => {
    const encoded = Buffer.from(some, encoding === "utf-8" ? "utf8" : "utf16le");
    return encoding === "utf-16be" ? encoded.swap16() : encoded;
  };
  const mark = plain("\ufeff");
  const hasMark = bytes.subarray(0, mark.length).equals(mark);
  return { text, bytes, encode: (some) => plain(hasMark ? `\ufeff${some}` : some) };
}
