import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { globSync } from "tinyglobby";
import { outputOf, run } from "../../generate/command.js";
import { consoleJar, DEPENDENCY, fetch, maven, prepare, QUICK } from "../../generate/java.js";
import { editBetween, offsetsIn, outcomeOf } from "./shared.js";

export { prepare };

export const TOOL = "universalmutator";
export const ERASING = ["condition made constant", "operand made constant", "statement removed", "string emptied"];

const MUTATOR = "universalmutator==1.14.1";
const MUTANTS = fileURLToPath(new URL("java-mutants.py", import.meta.url));
/** What the libraries' own suites import. */
const TEST_LIBRARIES = [
  "commons-io:commons-io:2.18.0",
  "org.apache.commons:commons-lang3:3.17.0",
  "org.hamcrest:hamcrest:2.2",
  "org.mockito:mockito-core:4.11.0",
];
/** The tool's rules have no names. These go by the text of a rule, and the first that matches holds. */
const OPERATORS = {
  "statement removed": /==> \\1\/\*/,
  "condition made constant": /^if.*==> if ?\([01]==1\)/,
  "operand made constant": /==>.*(?:[01]==1|true|false)/,
  "string emptied": /==> ""/,
  "jump inserted": /break;|continue;/,
  "condition negated": /==> (?:if|while) ?\(!/,
  "number changed": /\\d/,
  "items swapped": /^\(\[,/,
  "keyword or name changed": /^[a-z]+ ==>/,
  "sign or not removed": /^! ==>|^-\(\[\^>\]\) ==> \\1$/,
  "logical or bitwise operator": /^\S*[&|]/,
  "assignment or step": /^(?:\\\+=|-=|--|\\\+\\\+) /,
  comparison: /^(?:[!=<>]=|<|\(\[\^-\]\)>) /,
  arithmetic: /./,
};

export function prepareOwn(subject, module) {
  const project = prepare(subject, module);
  const [, artifact] = subject.name.split(":");
  try {
    fetch(module, `${subject.name}:${subject.version}:jar:test-sources`, "target");
  } catch (error) {
    if (/Could not find artifact|was not found in/.test(error.message)) return undefined;
    throw error;
  }
  const tests = join(module, "src", "test", "java");
  mkdirSync(tests, { recursive: true });
  outputOf("jar", ["xf", join(module, "target", `${artifact}-${subject.version}-test-sources.jar`)], tests);
  rmSync(join(tests, "META-INF"), { recursive: true, force: true });
  for (const file of globSync(["**", "!**/*.java"], { cwd: tests })) {
    const resource = join(tests, "..", "resources", file);
    mkdirSync(dirname(resource), { recursive: true });
    renameSync(join(tests, file), resource);
  }
  keepTestsOf(subject.files, tests);
  addTestLibraries(join(module, "pom.xml"));
  return project;
}

/** A whole suite can take many minutes. The classes stay that name a listed class, and those that they name. */
function keepTestsOf(files, tests) {
  const nameOf = (file) => basename(file, ".java");
  const words = new Map(
    globSync("**/*.java", { cwd: tests }).map((file) => [
      file,
      new Set(readFileSync(join(tests, file), "utf8").match(/\w+/g)),
    ]),
  );
  const all = [...words.keys()];
  const wanted = new Set(all.filter((test) => files.some((file) => words.get(test).has(nameOf(file)))));
  for (const test of wanted) for (const other of all) if (words.get(test).has(nameOf(other))) wanted.add(other);
  for (const test of all) if (!wanted.has(test)) rmSync(join(tests, test));
}

function addTestLibraries(pom) {
  const entries = TEST_LIBRARIES.map((library) => {
    const [group, artifact, version] = library.split(":");
    const name = `<groupId>${group}</groupId><artifactId>${artifact}</artifactId><version>${version}</version>`;
    return `\n    <dependency>${name}<scope>test</scope></dependency>`;
  });
  writeFileSync(pom, readFileSync(pom, "utf8").replace("<dependencies>", `$&${entries.join("")}`));
}

export function mutants({ root, module }, file) {
  const tool = join(dirname(module), "universalmutator");
  // Its rules need no library, and one of those that it lists would shadow Python's own `typing`.
  if (!existsSync(tool))
    outputOf("python3", ["-m", "pip", "install", "--quiet", "--no-deps", "--target", tool, MUTATOR], module);
  const source = readFileSync(join(root, file), "utf8");
  const at = offsetsIn(source);
  const listed = outputOf("python3", [MUTANTS, join(root, file)], module, { env: { PYTHONPATH: tool } });
  return JSON.parse(listed).map(({ line, original, text, rule }) => {
    const [operator] = Object.entries(OPERATORS).find(([, pattern]) => pattern.test(rule));
    return { operator, ...editBetween(original, text, at(line - 1, 0)) };
  });
}

/** javac and JUnit's console take a fraction of Maven's time. */
export function trial(project, fault, limitMs) {
  // Other classes hold copies of a constant, and need compiling too.
  if (/static final/.test(fault.original)) return suite(project, limitMs);
  const { module } = project;
  const [jars, classes] = ["target/trial-jars", "target/trial"];
  if (!existsSync(join(module, jars)))
    maven(module, `${DEPENDENCY}:copy-dependencies`, `-DoutputDirectory=${jars}`, "-DexcludeTypes=pom");
  rmSync(join(module, classes), { recursive: true, force: true });
  const classPath = [consoleJar(module), classes, "target/test-classes", "target/classes", `${jars}/*`].join(delimiter);
  const compiled = run("javac", ["-encoding", "UTF-8", "-cp", classPath, "-d", classes, fault.file], module, QUICK);
  if (compiled.status !== 0) return "unbuilt";
  const launcher = ["org.junit.platform.console.ConsoleLauncher", "execute", "--details=none"];
  const args = ["-ea", "-Xmx1g", "-cp", classPath, ...launcher, "--scan-classpath=target/test-classes"];
  return outcomeOf(run("java", args, module, { ...QUICK, limitMs }), false);
}

export function suite({ module }, limitMs) {
  const result = run("mvn", ["-B", "-q", "test"], module, { ...QUICK, limitMs });
  return outcomeOf(result, result.stdout.includes("COMPILATION ERROR"));
}
