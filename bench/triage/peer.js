import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { outputOf } from "../generate/command.js";

const NAME = "release-readiness-triage-mcp";
const VERSION = "0.2.0";
export const PEER = `${NAME} ${VERSION}`;

/** Installs the peer, and any other packages, in an empty folder. Returns the peer's program. */
export function installPeer(folder, ...others) {
  writeFileSync(join(folder, "package.json"), "{}");
  outputOf("npm", ["install", "--ignore-scripts", `${NAME}@${VERSION}`, ...others], folder);
  return join(folder, "node_modules", NAME, "dist/index.js");
}
