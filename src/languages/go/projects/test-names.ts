import { readTextOrNothing } from "../../../system/files.ts";

const TEST = /^func[ \t]+((?:Test|Example|Fuzz)(?!\p{Ll})[\p{L}\p{N}_]*)[ \t]*\(/gmu;

/** The tests, examples and fuzz targets that a file declares. */
export async function testNamesIn(file: string): Promise<string[]> {
  const names = [...((await readTextOrNothing(file)) ?? "").matchAll(TEST)].map(([, name = ""]) => name);
  return names.filter((name) => name !== "TestMain");
}
