import { lstat, mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { codeOf, messageOf, UserError } from "../model/errors.ts";
import { exists } from "../system/files.ts";
import type { Limits } from "../system/process.ts";
import { repositoryName, rootOf } from "./checkout.ts";
import { type Database, transaction } from "./database.ts";
import { MIGRATIONS, migrate, SHARED_LOCK, versionOf } from "./schema.ts";
import { openSqlite } from "./sqlite.ts";

/** One repository's history, open. */
export interface History {
  database: Database;
  repository: number;
  /** The repository's folder, which the stored files are relative to. */
  root: string;
  /** The schema's. A reader migrates nothing, so it may be an older one. */
  version: number;
}

const MODES = ["on", "read-only", "off"] as const;

export function historyMode(): (typeof MODES)[number] {
  const mode = MODES.find((one) => one === (process.env.TESTLOOP_HISTORY || "on"));
  if (!mode) throw new UserError("TESTLOOP_HISTORY has an unknown value.", `Use one of ${MODES.join(", ")}.`);
  return mode;
}

type Work<T> = (history: History) => Promise<T>;

/** Does `work` on the history of the repository around a path. Undefined where there is none: none is made. */
export async function readHistory<T>(path: string, limits: Limits, work: Work<T>): Promise<T | undefined> {
  return historyMode() === "off" ? undefined : withHistory(path, false, limits, work);
}

/** As `readHistory`, but makes or migrates the history first. Undefined where `TESTLOOP_HISTORY` forbids writing. */
export async function writeHistory<T>(path: string, limits: Limits, work: Work<T>): Promise<T | undefined> {
  return historyMode() === "on" ? withHistory(path, true, limits, work) : undefined;
}

async function withHistory<T>(path: string, isWriter: boolean, limits: Limits, work: Work<T>): Promise<T | undefined> {
  const root = await rootOf(path);
  const url = process.env.TESTLOOP_DATABASE_URL?.trim();
  // A file holds one repository, wherever that is moved or restored to.
  const name = url ? await repositoryName(root, limits) : "";
  const database = url
    ? await (await import("./postgres.ts")).openPostgres(url, limits)
    : await openFile(root, isWriter, limits);
  if (!database) return undefined;
  try {
    if (isWriter) await migrate(database);
    const version = isWriter ? MIGRATIONS.length : await versionOf(database);
    if (version === 0) return undefined;
    const repository = (await idOf(database, name)) ?? (isWriter ? await register(database, name) : undefined);
    return repository === undefined ? undefined : await work({ database, repository, root, version });
  } finally {
    await database.close();
  }
}

async function idOf(database: Database, name: string): Promise<number | undefined> {
  return (await database.query<{ id: number }>("select id from testloop_repositories where name = ?", name))[0]?.id;
}

function register(database: Database, name: string): Promise<number | undefined> {
  return transaction(database, SHARED_LOCK, async () => {
    await database.query("insert into testloop_repositories (name) values (?) on conflict do nothing", name);
    return idOf(database, name);
  });
}

async function openFile(root: string, isWriter: boolean, limits: Limits): Promise<Database | undefined> {
  const folder = join(root, ".testloop");
  const file = join(folder, "history.db");
  for (const path of [folder, file]) {
    // A repository can hold a link to anywhere.
    if ((await lstat(path).catch(() => undefined))?.isSymbolicLink()) {
      throw new UserError(`${path} is a link, which history does not follow.`, "Remove the link.");
    }
  }
  if (isWriter) await makeIgnoredFolder(folder);
  return isWriter || (await exists(file)) ? openSqlite(file, isWriter, limits) : undefined;
}

async function makeIgnoredFolder(folder: string): Promise<void> {
  const path = join(folder, ".gitignore");
  const unlessThere = (error: unknown): void => {
    if (codeOf(error) !== "EEXIST") throw error;
  };
  try {
    await mkdir(folder).catch(unlessThere);
    // A full disk or a kill may have left it empty.
    const facts = await lstat(path).catch(() => undefined);
    if (facts?.isFile() && facts.size === 0) await writeFile(path, "*\n");
    else await writeFile(path, "*\n", { flag: "wx" }).catch(unlessThere);
  } catch (error) {
    throw new UserError(`${folder} cannot be written: ${messageOf(error)}.`, "TESTLOOP_HISTORY=off keeps no history.");
  }
}
