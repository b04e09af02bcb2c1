import {
  copyFileSync,
  cpSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { homedir, tmpdir } from "node:os";
import { basename, join } from "node:path";
import { outputOf, run } from "./command.js";

export const TARGET = { measure: "lines", label: "statements", percent: 85 };

const GREMLINS = "github.com/go-gremlins/gremlins/cmd/gremlins@v0.6.0";
const TOOLS = join(process.env.TESTLOOP_TOOLS ?? join(homedir(), ".cache", "testloop-tools"), "gremlins");
/** What each of Gremlins' mutators does to a token. */
const SWAPS = {
  ARITHMETIC_BASE: { "+": "-", "-": "+", "*": "/", "/": "*", "%": "*" },
  CONDITIONALS_BOUNDARY: { "<=": "<", ">=": ">", "<": "<=", ">": ">=" },
  CONDITIONALS_NEGATION: { "==": "!=", "!=": "==", "<=": ">", ">=": "<", "<": ">=", ">": "<=" },
  INCREMENT_DECREMENT: { "++": "--", "--": "++" },
  INVERT_NEGATIVES: { "-": "+" },
  INVERT_ASSIGNMENTS: { "+=": "-=", "-=": "+=", "*=": "/=", "/=": "*=", "%=": "%=" },
  INVERT_BITWISE: { "&^": "&", "&": "|", "|": "&", "^": "&", "<<": ">>", ">>": "<<" },
  INVERT_BWASSIGN: { "&^=": "&=", "&=": "|=", "|=": "&=", "^=": "&=", "<<=": ">>=", ">>=": "<<=" },
  INVERT_LOGICAL: { "&&": "||", "||": "&&" },
  INVERT_LOOPCTRL: { break: "continue", continue: "break" },
  REMOVE_SELF_ASSIGNMENTS: Object.fromEntries("+ - * / % & | ^ &^ << >>".split(" ").map((one) => [`${one}=`, "="])),
};

/** A package of the standard library, or a module from the proxy, as a module of its own. */
function copy({ name, version }, root, wanted) {
  const isStandard = version === "GOROOT";
  const origin = isStandard
    ? join(outputOf("go", ["env", "GOROOT"], root), "src", name)
    : JSON.parse(outputOf("go", ["mod", "download", "-json", `${name}@${version}`], root)).Dir;
  if (isStandard) {
    for (const file of readdirSync(origin).filter((one) => one.endsWith(".go") && wanted(one)))
      copyFileSync(join(origin, file), join(root, file));
  } else {
    cpSync(origin, root, { recursive: true, filter: wanted });
  }
  outputOf("chmod", ["-R", "u+w", "."], root);
  const path = isStandard ? `example.com/${basename(name)}` : name;
  if (!existsSync(join(root, "go.mod"))) outputOf("go", ["mod", "init", path], root);
  return { root, runner: "go test", path };
}

export function prepare(subject, root) {
  return copy(subject, root, (file) => !file.endsWith("_test.go"));
}

/** Tests from outside the package are pointed at the copy. Those that need the library's internals cannot come. */
export function prepareOwn(subject, root) {
  const project = copy(subject, root, () => true);
  for (const file of readdirSync(root).filter((one) => one.endsWith("_test.go"))) {
    const text = readFileSync(join(root, file), "utf8");
    if (/^\t"internal\//m.test(text)) rmSync(join(root, file));
    else
      writeFileSync(
        join(root, file),
        text.replace(new RegExp(`^(\\t(?:\\. )?)"${subject.name}"$`, "m"), `$1"${project.path}"`),
      );
  }
  return passes(project, 1) ? project : undefined;
}

export function passes({ root }, seed) {
  const { status, stdout } = run("go", ["test", "-v", "-count=1", `-shuffle=${seed}`, "./..."], root);
  return status === 0 && stdout.includes("--- PASS");
}

function withFile(use) {
  const folder = mkdtempSync(join(tmpdir(), "testloop-bench-"));
  try {
    return use(join(folder, "report"));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

export function coverage({ root, path }, files) {
  const blocks = withFile((profile) => {
    run("go", ["test", "-count=1", `-coverprofile=${profile}`, "./..."], root);
    return existsSync(profile) ? readFileSync(profile, "utf8").split("\n") : [];
  });
  const tally = (file) => {
    const own = blocks.filter((line) => line.startsWith(`${path}/${file}:`)).map((line) => line.split(" ").map(Number));
    const sum = (some) => some.reduce((all, [, statements]) => all + statements, 0);
    return { covered: sum(own.filter(([, , hits]) => hits > 0)), total: sum(own) || 1 };
  };
  return Object.fromEntries(files.map((file) => [file, { lines: tally(file) }]));
}

export function listMutants(root, file, flags = []) {
  const gremlins = join(TOOLS, "gremlins");
  if (!existsSync(gremlins)) outputOf("go", ["install", GREMLINS], tmpdir(), { env: { GOBIN: TOOLS } });
  const report = withFile((output) => {
    outputOf(gremlins, ["unleash", "--dry-run", "--output", output, ...flags], root);
    return JSON.parse(readFileSync(output, "utf8"));
  });
  return report.files
    .filter(({ file_name }) => file_name === file)
    .flatMap(({ mutations }) => mutations)
    .sort((a, b) => a.line - b.line || a.column - b.column || a.type.localeCompare(b.type));
}

/** Gremlins can list its mutants but not run a chosen few, so each of the sample is applied here. */
export function mutation({ root }, file, sample) {
  const mutants = listMutants(root, file);
  const path = join(root, file);
  // One character a byte, as Go counts columns.
  const original = readFileSync(path, "latin1");
  const score = { killed: 0, total: 0 };
  try {
    for (const mutant of sample(mutants)) {
      writeFileSync(path, mutated(original, mutant), "latin1");
      const { status, stdout } = run("go", ["test", "-vet=off", "-failfast", "-timeout=5s", "."], join(path, ".."));
      if (stdout.includes("[build failed]")) continue;
      score.total++;
      if (status !== 0) score.killed++;
    }
  } finally {
    writeFileSync(path, original, "latin1");
  }
  return score;
}

export function mutated(text, { type, line, column }) {
  const lines = text.split("\n");
  const [before, after] = [lines[line - 1].slice(0, column - 1), lines[line - 1].slice(column - 1)];
  const swap = Object.entries(SWAPS[type]).find(([token]) => after.startsWith(token));
  if (!swap) throw new Error(`Gremlins names a ${type} mutant at ${line}:${column}, where there is no such token.`);
  return lines.with(line - 1, before + swap[1] + after.slice(swap[0].length)).join("\n");
}
