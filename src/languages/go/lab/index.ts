import { readFile } from "node:fs/promises";
import { dirname, join, posix, resolve } from "node:path";
import type { Context } from "../../../model/context.ts";
import { UserError } from "../../../model/errors.ts";
import { addTo } from "../../../model/lists.ts";
import type { Captured } from "../../../model/project.ts";
import type { OpenLab, Workshop } from "../../../model/repair.ts";
import { clip } from "../../../model/text.ts";
import { assetPath } from "../../../system/assets.ts";
import { CompiledLab } from "../../../system/lab/index.ts";
import type { Layout } from "../../../system/lab/schema.ts";
import type { Fault, Points, Toolkit } from "../../../system/lab/toolkit.ts";
import { parse } from "../../../system/syntax.ts";
import { modulePath } from "../projects/modules.ts";
import { layoutOf } from "./layout.ts";
import { PackageTests } from "./program.ts";
import { GRAMMAR } from "./tree.ts";

const RUNTIME = "testlooplab";
/** Every error, and no time spent on optimising or on debuggers. */
const QUICKLY = "-e -N -l -dwarf=false";
const LISTING = "{{if or .TestGoFiles .XTestGoFiles}}{{.ImportPath}} {{.Dir}}{{end}}";

type Go = (args: string[], context: Context) => Promise<Captured>;

export const openLab: OpenLab = async (workshop, context) => {
  const { project, original, patients } = workshop;
  const module = await modulePath(project.root);
  if (!module) throw new UserError(`${join(original.root, "go.mod")} names no module.`);
  const [planned] = (await workshop.plan({ paths: [] }, context)).commands;
  // The compiler and the linker live too briefly to gain from collecting garbage often.
  const env = { ...planned?.env, GOGC: "400" };
  const go: Go = (args, limits) => workshop.capture({ program: "go", args, cwd: project.root, env }, limits);

  const runtime = await readFile(assetPath("languages/go/probe/lab/lab.go"), "utf8");
  await workshop.write(join(original.root, RUNTIME, "lab.go"), runtime);
  const points: Points = [];
  const layouts = new Map<string, Layout>();
  const listing = programsOf(workshop, go, context);
  listing.catch(() => {});
  for (const patient of patients) layouts.set(patient.path, await layoutOf(patient, `${module}/${RUNTIME}`, points));
  const toolkit: Toolkit<PackageTests> = {
    ...{ batchSize: 600, programs: await listing, layouts, points },
    parses: async (body) => !(await parse(GRAMMAR, `package p\nfunc f() {${body}\n}\n`)).broken,
    async build(programs, limits) {
      for (const [index, group] of withDistinctNames(programs).entries()) {
        const folder = join(workshop.scratch, `tests-${index}`);
        const flags = ["-vet=off", "-buildvcs=false", `-gcflags=${module}/...=${QUICKLY}`, "-ldflags=-s -w"];
        for (const program of group) program.executable = join(folder, executableName(program));
        const output = group.length === 1 ? (group[0]?.executable ?? "") : `${folder}/`;
        const built = await go(["test", "-c", ...flags, "-o", output, ...group.map((one) => one.importPath)], limits);
        if (built.code !== 0) return faultsIn(built.stderr + built.stdout, project.root);
      }
      return [];
    },
  };
  return new CompiledLab(workshop, toolkit);
};

async function programsOf(workshop: Workshop, go: Go, context: Context): Promise<PackageTests[]> {
  const { testFiles, failing, locate } = workshop;
  const folders = [...new Set(testFiles.map((file) => dirname(locate(file))))];
  const suites = failing.map(({ suite }) => suite).filter(Boolean);
  const patterns = new Set([...suites, ...(folders.length > 0 ? folders : ["./..."])]);
  const listed = await go(["list", "-e", "-find", "-f", LISTING, ...patterns], context);
  if (listed.code !== 0) throw new UserError(`go list failed: ${clip(listed.stderr.trim(), 300)}`);
  return [...listed.stdout.matchAll(/^(\S+) (.+)$/gm)].map(
    ([, importPath = "", folder = ""]) => new PackageTests(importPath, folder, workshop),
  );
}

/** As Go names it: after the last part of the import path that is no major version. */
function executableName({ importPath }: PackageTests): string {
  const name = posix.basename(importPath.replace(/\/v(?:[2-9]|[1-9]\d+)$/, ""));
  return `${name}.test${process.platform === "win32" ? ".exe" : ""}`;
}

/** One command builds several packages' tests, unless two would get the same name. */
function withDistinctNames(programs: readonly PackageTests[]): PackageTests[][] {
  const groups = new Map<number, PackageTests[]>();
  for (const [index, program] of programs.entries()) {
    const namesakes = programs.slice(0, index).filter((other) => executableName(other) === executableName(program));
    addTo(groups, namesakes.length, program);
  }
  return [...groups.values()];
}

function faultsIn(output: string, cwd: string): Fault[] {
  const faults = output.split(/\r?\n/).flatMap((message) => {
    const [, file, line] = /^(\S.{0,1000}?\.go):(\d+)(?::\d+)?: /.exec(message) ?? [];
    return file ? { message, places: [{ file: resolve(cwd, file), line: Number(line) }] } : [];
  });
  return faults.length > 0 ? faults : [{ message: output.trim(), places: [] }];
}
