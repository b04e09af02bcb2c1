// One library: three copies of it, for our tests, its own and a rival's, each measured in the same way.
//
// An ecosystem is a module beside this one, named after its language. Its functions may be async.
//   TARGET                            { measure: "branches" | "lines", label, percent }
//   prepare(subject, root)            the library without its tests -> a project: plain JSON, { root, runner, env? }
//   prepareOwn?(subject, root)        the same with its own tests, or undefined where the package ships none
//   passes(project, seed)             one run in shuffled order -> whether tests ran and all passed
//   coverage(project, files)          -> { [file]: { lines, branches? } }, each { covered, total }
//   mutation(project, file, sample)   runs sample(an outside tool's mutants, in a stable order) -> { killed, total }
//   rival?                            { name, generate(project, file, seconds) }
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { run } from "./command.js";
import { folderNameOf } from "./subjects.js";

export const TESTLOOP = fileURLToPath(new URL("../../dist/bin/testloop.js", import.meta.url));
const RIVAL_TIME_FACTOR = 10;

export async function measureSubject(ecosystem, subject, scratch, settings) {
  const folder = join(scratch, folderNameOf(subject));
  const measure = (project) => measureFiles(ecosystem, project, subject.files, settings.sample);

  if (settings.measureOnly && !existsSync(`${folder}.json`)) throw new Error(`${folder} holds no earlier run.`);
  const ours = await kept(folder, settings.measureOnly, async (root) => {
    const project = await ecosystem.prepare(subject, root);
    return { project, generated: Object.fromEntries(subject.files.map((file) => [file, generate(project, file)])) };
  });
  const ungenerated = subject.files.find((file) => !ours.generated[file]);
  if (ungenerated) throw new Error(`The earlier run left out ${ungenerated}; narrow this one with --files.`);
  let passed = 0;
  for (let seed = 1; seed <= settings.reruns; seed++) if (await ecosystem.passes(ours.project, seed)) passed++;
  const suites = { ours: await measure(ours.project) };

  if (settings.own && ecosystem.prepareOwn) {
    const { project } = await kept(`${folder}-own`, true, async (root) => ({
      project: await ecosystem.prepareOwn(subject, root),
    }));
    if (project) suites.own = await measure(project);
  }
  if (settings.rival && ecosystem.rival) {
    const { project } = await kept(`${folder}-rival`, settings.measureOnly, async (root) => {
      const project = await ecosystem.prepare(subject, root);
      for (const file of subject.files)
        await ecosystem.rival.generate(project, file, Math.ceil(RIVAL_TIME_FACTOR * ours.generated[file].seconds));
      return { project };
    });
    suites.rival = await measure(project);
  }
  return {
    name: `${subject.name} ${subject.version}`,
    runner: ours.project.runner,
    reruns: { passed, total: settings.reruns },
    files: subject.files.map((file) => ({
      file,
      ...ours.generated[file],
      ...Object.fromEntries(Object.entries(suites).map(([suite, figures]) => [suite, figures[file]])),
    })),
  };
}

/** Fills a folder and records what came of it, or reads the record of an earlier run. */
export async function kept(root, reuse, fill) {
  const record = `${root}.json`;
  if (reuse && existsSync(record)) return JSON.parse(readFileSync(record, "utf8"));
  const marker = `${root}.begun`;
  if (existsSync(root) && !existsSync(marker)) throw new Error(`${root} exists, and this benchmark did not make it.`);
  for (const path of [record, root]) rmSync(path, { recursive: true, force: true });
  writeFileSync(marker, "");
  mkdirSync(root);
  const filled = await fill(root);
  writeFileSync(record, JSON.stringify(filled));
  return filled;
}

export function generate({ root, env }, file) {
  const started = performance.now();
  const { stdout, stderr } = run(process.execPath, [TESTLOOP, "generate", file, "--json"], root, { env });
  const seconds = (performance.now() - started) / 1000;
  const result = stdout ? JSON.parse(stdout) : {};
  if (!result.context) console.error(`${file}: ${stderr || stdout}`);
  return { seconds, cases: result.generated_cases ?? 0, functions: result.context?.targets.length ?? 0 };
}

async function measureFiles(ecosystem, project, files, size) {
  const coverage = await ecosystem.coverage(project, files);
  const figures = {};
  for (const file of files) {
    const mutation = size > 0 ? await ecosystem.mutation(project, file, sampler(file, size)) : undefined;
    figures[file] = { ...coverage[file], mutation };
  }
  return figures;
}

/** Picks by the file's name and the position alone, so that every suite faces the same mutants. */
function sampler(file, size) {
  const lot = (index) => createHash("sha256").update(`${file} ${index}`).digest().readUInt32BE();
  return (mutants) => {
    const drawn = [...mutants.keys()].sort((a, b) => lot(a) - lot(b)).slice(0, size);
    return drawn.sort((a, b) => a - b).map((index) => mutants[index]);
  };
}
