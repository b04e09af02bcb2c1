import { posix } from "node:path";
import { inTurn, type MigrationTool, naturalOrder } from "../shelf.ts";

const VERSIONED = /(?:^|\/)(?:V(\d[\d._]*?)(?:__[^/]*)?|B(\d[\d._]*?)__[^/]*)\.(?:sql|SQL)$/;
const REPEATABLE = /(?:^|\/)(?:R__[^/]*|(?:before|after)(?:Each)?Migrate(?:Applied)?(?:__[^/]*)?)\.(?:sql|SQL)$/;
const UNDO = /(?:^|\/)U\d[\d._]*?(?:__[^/]*)?\.sql$/i;

const versionOf = (file: string): string => VERSIONED.exec(file)?.slice(1).join("").replaceAll("_", ".") ?? "";

/** Flyway searches subfolders, which projects name after years or releases. */
function historyOf(file: string): string {
  const folders = posix.dirname(file).split("/");
  while (/^(?:v?\d|release|repeatable)/i.test(folders.at(-1) ?? "")) folders.pop();
  return folders.join("/") || ".";
}

export const flyway: MigrationTool = async (shelf) => {
  await shelf.take(UNDO);
  const versioned = (await shelf.take(VERSIONED)).sort((a, b) => naturalOrder(versionOf(a), versionOf(b)));
  return inTurn([...versioned, ...(await shelf.take(REPEATABLE))], async (file) => ({
    ...(await shelf.migration(file, historyOf(file))),
    repeats: REPEATABLE.test(file),
  }));
};
