import { type Platform, pathsOf } from "../../../system/platform.ts";

/** Where an environment may keep its interpreter. On Windows a virtualenv has it in Scripts, and conda at the top. */
export function interpretersIn(environment: string, platform: Platform = process.platform): string[] {
  const layouts = platform === "win32" ? ["Scripts/python.exe", "python.exe", "bin/python.exe"] : ["bin/python"];
  return layouts.map((layout) => pathsOf(platform).join(environment, layout));
}

/** The folders that activating an interpreter's environment puts on the PATH. */
export function activeFolders(program: string, platform: Platform = process.platform): string[] {
  const { dirname, basename, join } = pathsOf(platform);
  const folder = dirname(program);
  if (platform !== "win32" || /^(?:Scripts|bin)$/i.test(basename(folder))) return [folder];
  return [folder, join(folder, "Library", "bin"), join(folder, "Scripts")];
}
