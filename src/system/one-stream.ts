import type { Command } from "../model/project.ts";
import { assetPath } from "./assets.ts";
import type { Platform } from "./platform.ts";

/** The command with both its outputs in one pipe, which alone keeps their order. */
export function inOneStream(command: Command, platform: Platform = process.platform): Command {
  const words = [command.program, ...command.args];
  return platform === "win32"
    ? { ...command, program: process.execPath, args: [assetPath("system/one-stream.cjs"), ...words] }
    : { ...command, program: "/bin/sh", args: ["-c", 'exec "$@" 2>&1', "sh", ...words] };
}
