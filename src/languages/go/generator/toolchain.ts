import { mkdir, rm, writeFile } from "node:fs/promises";
import { delimiter, dirname, join } from "node:path";
import { UserError } from "../../../model/errors.ts";
import type { Host, Needs, Stage } from "../../../model/generator.ts";
import type { Captured, Project } from "../../../model/project.ts";
import { clip } from "../../../model/text.ts";
import { assetPath } from "../../../system/assets.ts";
import { exists, isInside, readTextOrNothing } from "../../../system/files.ts";
import type { Description } from "./description.ts";

const KEPT_SETTINGS = "GOROOT GOPATH GOMODCACHE GOFLAGS GOCACHE GOEXPERIMENT CGO_ENABLED GOVERSION GOWORK".split(" ");
const OLDEST_MINOR = 22;
/** Each copy has a new path, so the module's own packages compile anew unless paths are trimmed. Trimming costs one
 * rebuild of all that they import, which pays only where there are many. */
const MANY_PACKAGES = 30;

export const PROBE_SOURCES = assetPath("languages/go/probe");

export async function needs(project: Project, source: string, host: Host): Promise<Needs> {
  const cwd = dirname(source);
  const asked = await host.capture({ program: "go", args: ["env", "-json", ...KEPT_SETTINGS], cwd });
  if (asked.code !== 0) {
    throw new UserError(`go env failed: ${gist(asked) || "go is not on the PATH"}.`, "Install Go 1.22 or later.");
  }
  const { GOVERSION = "", GOWORK = "", GOFLAGS = "", ...env } = JSON.parse(asked.stdout) as Record<string, string>;
  if (Number(/go1\.(\d+)/.exec(GOVERSION)?.[1] ?? OLDEST_MINOR) < OLDEST_MINOR) {
    throw new UserError(
      `Generating tests needs Go 1.22 or later, and ${project.root} uses ${GOVERSION}.`,
      "Install a newer Go.",
    );
  }
  await keepReplacements(project, host);
  // This also fetches the modules that the package needs, which nothing in the sandbox can.
  const args = ["list", "-e", "-deps", "-test", "-f", "{{with .Module}}{{.Main}}{{end}}"];
  const listed = await host.capture({ program: "go", args, cwd: host.locate(cwd) });
  const isLarge = listed.stdout.split("true").length > MANY_PACKAGES;
  const { GOROOT = "", GOCACHE = "" } = env;
  await mkdir(GOCACHE, { recursive: true });
  const work = GOWORK && (await exists(host.locate(GOWORK))) ? host.locate(GOWORK) : "off";
  return {
    env: {
      ...env,
      // The toolchain that the module asks for may not be the one on the PATH.
      PATH: [join(GOROOT, "bin"), process.env.PATH].join(delimiter),
      GOFLAGS: `${GOFLAGS} -buildvcs=false ${isLarge ? "-trimpath" : ""}`.trim(),
      GOWORK: work,
      GOTOOLCHAIN: "local",
      GOPROXY: "off",
      // The compiler and the linker live too briefly to gain from collecting garbage often.
      GOGC: "300",
    },
    caches: [GOCACHE],
  };
}

/** A module may be replaced by a folder beside the project, which the copy has to find where it is. */
export async function keepReplacements({ root, workspaceRoot }: Project, { locate }: Host): Promise<void> {
  const manifest = locate(join(root, "go.mod"));
  const text = (await readTextOrNothing(manifest)) ?? "";
  const changed = text.replace(/=>[ \t]+(\.\.[\w./\\-]*)/g, (whole, path: string) =>
    isInside(join(root, path), workspaceRoot) ? whole : `=> ${JSON.stringify(join(root, path))}`,
  );
  if (changed === text || (await exists(join(root, "vendor")))) return;
  await rm(manifest);
  await writeFile(manifest, changed);
}

/** Compiles the package, and has probe/analyse describe it. */
export async function analyse(source: string, stage: Stage, snippets: readonly string[]): Promise<Description> {
  const located = stage.locate(source);
  const fields = "Dir,ImportPath,Name,Export,GoFiles,CgoFiles,TestGoFiles,XTestGoFiles,ImportMap,Standard,Module";
  const listed = await stage.capture({
    program: "go",
    args: ["list", "-deps", "-export", `-json=${fields}`, "."],
    cwd: dirname(located),
  });
  requireSuccess(listed, stage, `The package of ${source} does not build`, "Mend that, and call again.");
  const [listing, request] = [join(stage.scratch, "listing.json"), join(stage.scratch, "request.json")];
  await writeFile(listing, listed.stdout);
  await writeFile(request, JSON.stringify({ listing, source: located, isolated: stage.isolated, snippets }));
  const analysed = await stage.capture({
    program: "go",
    args: ["run", "./analyse", request],
    cwd: PROBE_SOURCES,
    env: { GOWORK: "off", GOFLAGS: "-buildvcs=false", GODEBUG: "gotypesalias=1" },
  });
  requireSuccess(analysed, stage, `${source} could not be analysed`, "Build tags can be set in GOFLAGS.");
  return JSON.parse(analysed.stdout) as Description;
}

export function requireSuccess(result: Captured, stage: Stage, problem: string, advice: string): void {
  if (result.timedOut) {
    throw new UserError(
      "The time limit passed while Go was compiling.",
      "What it compiled is in its build cache now, so call again, or raise time_limit_s.",
    );
  }
  if (result.code !== 0) throw new UserError(`${problem}: ${stage.original(gist(result))}`, advice);
}

function gist({ stderr }: Captured): string {
  const lines = stderr.split("\n").filter((line) => line.trim() !== "" && !/^(#|exit status)/.test(line));
  return clip(lines.slice(0, 3).join("; "), 400);
}

/** The faults that the compiler or vet found in the files of one name. */
export function faultsIn(output: string, name: string): { line: number; message: string }[] {
  return output.split(/\r?\n/).flatMap((text) => {
    const at = text.indexOf(`${name}:`);
    const [, line, message] = /^:(\d+)(?::\d+)?: (.*)/.exec(text.slice(at + name.length)) ?? [];
    const isWholeName = at === 0 || /[\\/ ]/.test(text.charAt(at - 1));
    return at >= 0 && isWholeName && message ? [{ line: Number(line), message }] : [];
  });
}
