import { delimiter, join } from "node:path";
import { statOrNothing } from "./files.ts";

/** The path of a program on the PATH, or in one of `more` folders. Nothing is started. */
export async function findProgram(name: string, more: readonly string[] = []): Promise<string | undefined> {
  const file = process.platform === "win32" ? `${name}.exe` : name;
  for (const folder of [...(process.env.PATH ?? "").split(delimiter), ...more].filter(Boolean)) {
    if ((await statOrNothing(join(folder, file)))?.isFile()) return join(folder, file);
  }
  return undefined;
}
