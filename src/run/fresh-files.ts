import type { ReportFiles } from "../model/run.ts";
import { statOrNothing } from "../system/files.ts";
import { isInRoots } from "../system/roots.ts";

/** Notes the files as they are now. The function that it returns lists those written since. */
export async function watchFiles(files: ReportFiles): Promise<() => Promise<string[]>> {
  const before = await stamps(files);
  return async () => [...(await stamps(files))].flatMap(([path, stamp]) => (before.get(path) === stamp ? [] : [path]));
}

/** Each file is compared with its own past, since the file system's clock need not be ours. */
async function stamps(files: ReportFiles): Promise<Map<string, string>> {
  const found = new Map<string, string>();
  for (const path of await list(files)) {
    const facts = await statOrNothing(path);
    if (facts?.isFile() && (await isInRoots(path))) found.set(path, `${facts.mtimeMs} ${facts.size}`);
  }
  return found;
}

async function list({ path, globs }: ReportFiles): Promise<string[]> {
  if (!globs) return [path];
  const { glob } = await import("tinyglobby");
  const options = { cwd: path, absolute: true, followSymbolicLinks: false, ignore: ["**/node_modules/**"] };
  return (await glob(globs, options)).sort();
}
