import { createHash, randomUUID } from "node:crypto";
import { cp, mkdtemp, readFile, rename, rm, utimes, writeFile } from "node:fs/promises";
import { delimiter, join } from "node:path";
import { glob } from "tinyglobby";
import { UserError } from "../../../model/errors.ts";
import type { Stage } from "../../../model/generator.ts";
import type { Captured, Command } from "../../../model/project.ts";
import { clip } from "../../../model/text.ts";
import { assetPath } from "../../../system/assets.ts";
import { exists } from "../../../system/files.ts";
import { cacheFolder } from "../../../system/scratch.ts";
import type { Build } from "./types.ts";

/** What starting a JDK's programs takes, and where they are started. */
type Jdk = Pick<Build, "javaHome" | "jdk" | "module">;
type Ground = Pick<Stage, "scratch" | "capture" | "original">;

const RUNTIME = "languages/java/instrument/runtime";
/** These JVMs live too briefly to gain from the optimising compiler, or from a collector with threads of its own. */
export const QUICK_START = [
  "-XX:+IgnoreUnrecognizedVMOptions",
  "-XX:+NeverActAsServerClassMachine",
  "-XX:TieredStopAtLevel=1",
  "-XX:-UsePerfData",
  "-Xshare:auto",
];
const ENGLISH = "-Duser.language=en";

/** The value of JAVA_TOOL_OPTIONS that reaches the build tool and every JVM that it starts. */
export function quickStart(): string {
  return [process.env.JAVA_TOOL_OPTIONS ?? "", ...QUICK_START].join(" ").trim();
}

/** Java text that reads the same in whatever encoding the build compiles. */
export function escaped(text: string): string {
  return text.replace(/[\u0080-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** Assertions are on, as under Maven and Gradle. */
export function javaCommand(
  { java, module, options }: Build,
  classPath: readonly string[],
  mainClass: string,
  args: readonly string[],
  jvmFlags: readonly string[] = [],
): Command {
  const preview = options.filter((option) => option === "--enable-preview");
  const flags = [...QUICK_START, "-XX:+UseSerialGC", "-ea", ...preview, ...jvmFlags];
  return { program: java, args: [...flags, "-cp", classPath.join(delimiter), mainClass, ...args], cwd: module };
}

/** For compiling some files against the classes of all others. */
export function javacOptions(options: readonly string[], classPath: readonly string[], output: string): string[] {
  return [
    ...options,
    "-g",
    "-nowarn",
    "-implicit:none",
    "-sourcepath",
    "",
    "-cp",
    classPath.join(delimiter),
    "-d",
    output,
  ];
}

/** Compiles test files of the copy to see whether they do. Faults are printed as `FILE:LINE: error: MESSAGE`. */
export function javacCommand(build: Build, stage: Stage, files: readonly string[]): Promise<Command> {
  const output = join(stage.scratch, "checked");
  const options = javacOptions(build.testOptions, [...build.classPath, ...build.runPath], output);
  return javac(build, stage, ["-Xmaxerrs", "1000", ...options, ...files, ...build.changedHelpers]);
}

/** The arguments go in a file, since a class path may be longer than a command line, above all on Windows. */
async function javac(build: Jdk, stage: Ground, args: readonly string[]): Promise<Command> {
  const file = join(stage.scratch, `javac-${randomUUID()}`);
  await writeFile(file, args.map((arg) => `"${arg.replace(/[\\"]/g, "\\$&")}"`).join("\n"));
  const flags = [...QUICK_START, "-XX:+UseSerialGC", ENGLISH].map((flag) => `-J${flag}`);
  return { program: join(build.javaHome, "bin", "javac"), args: [...flags, `@${file}`], cwd: build.module };
}

export async function compile(build: Jdk, stage: Ground, args: readonly string[], problem: string): Promise<void> {
  requireSuccess(await stage.capture(await javac(build, stage, args)), stage, problem);
}

export function requireSuccess({ code, stdout, stderr, timedOut }: Captured, stage: Ground, problem: string): void {
  if (timedOut) throw new UserError("The time limit passed while Java was compiling.", "Raise time_limit_s.");
  if (code === 0) return;
  const lines = `${stdout}\n${stderr}`.split(/\r?\n/).filter((line) => line.trim() && !line.startsWith("Picked up "));
  const places = lines.filter((line) => /\.java:\d+: /.test(line));
  const gist = stage.original((places.length > 0 ? places : lines).slice(0, 3).join("; "));
  throw new UserError(`${problem}: ${clip(gist, 500)}`, "Mend that, and call again.");
}

/** Compiles folders of our own assets, with the runtime, once for each JDK. Returns the folder of classes. */
export async function compileOwn(
  build: Jdk,
  stage: Ground,
  folders: readonly string[],
  libraries: readonly string[] = [],
): Promise<string> {
  const found = [RUNTIME, ...folders].map((folder) => glob("**/*.java", { cwd: assetPath(folder), absolute: true }));
  const files = (await Promise.all(found)).flat().sort();
  const hash = createHash("sha256").update(String(build.jdk));
  for (const file of files) hash.update(await readFile(file));
  const cached = join(await cacheFolder(), `java-own-${hash.digest("hex").slice(0, 24)}`);
  if (!(await exists(cached))) {
    const output = await mkdtemp(join(stage.scratch, "own-"));
    // Joining strings through method handles would cost each JVM its first tenth of a second.
    const options = ["-proc:none", "-encoding", "UTF-8", "-nowarn", "-XDstringConcat=inline", "-d", output];
    if (libraries.length > 0) options.push("-cp", libraries.join(delimiter));
    await compile(build, stage, [...options, ...files], `JDK ${build.jdk} does not compile testloop's own classes`);
    const draft = await mkdtemp(`${cached}-`);
    await cp(output, draft, { recursive: true });
    // Another call may have been quicker.
    await rename(draft, cached).catch(() => rm(draft, { recursive: true }));
  }
  await utimes(cached, new Date(), new Date());
  return cached;
}
