import { basename, join } from "node:path";
import type { Command } from "../../../model/project.ts";
import { readSetupOrNothing } from "../../../system/files.ts";
import { commandsOf } from "../runners/launcher.ts";
import { BATCH } from "../runners/maven.ts";
import type { Build } from "./types.ts";

/** Spring's formatter fails a build over any file that it would have written otherwise. */
export async function formatCommand({ tool, module }: Build, file: string): Promise<Command | undefined> {
  const pom = tool === "maven" ? await readSetupOrNothing(join(module, "pom.xml")) : undefined;
  if (!pom?.includes("spring-javaformat-maven-plugin")) return undefined;
  const maven = await commandsOf("maven", module);
  return maven([...BATCH, "spring-javaformat:apply", `-Dspring-javaformat.includes=**/${basename(file)}`]);
}
