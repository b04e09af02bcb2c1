import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { basename, delimiter, dirname, join } from "node:path";
import { outputOf, run } from "./command.js";

export const TARGET = { measure: "branches", label: "branches", percent: 80, seconds: 20 };

const TOOLS = join(process.env.TESTLOOP_TOOLS ?? join(homedir(), ".cache", "testloop-tools"), "junit");
export const DEPENDENCY = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1";
const JACOCO = "org.jacoco:jacoco-maven-plugin:0.8.14";
const CONSOLE = { name: "junit-platform-console-standalone", version: "1.11.4" };
export const QUICK = { env: { JAVA_TOOL_OPTIONS: "-XX:TieredStopAtLevel=1" } };

export const maven = (module, ...args) => outputOf("mvn", ["-B", "-q", ...args], module, QUICK);
export const fetch = (module, artifact, folder) =>
  maven(module, `${DEPENDENCY}:copy`, `-Dartifact=${artifact}`, `-DoutputDirectory=${folder}`);

/** A sources jar as a Maven project. Its files are named from the source folder, which is therefore the root. */
export function prepare({ name, version }, module) {
  const [group, artifact] = name.split(":");
  const pom = readFileSync(new URL("java-pom.xml", import.meta.url), "utf8");
  writeFileSync(
    join(module, "pom.xml"),
    pom.replace(/@(\w+)@/g, (_, key) => ({ group, artifact, version })[key]),
  );
  const root = join(module, "src", "main", "java");
  mkdirSync(root, { recursive: true });
  fetch(module, `${name}:${version}:jar:sources`, "target");
  outputOf("jar", ["xf", join(module, "target", `${artifact}-${version}-sources.jar`)], root);
  for (const foreign of ["META-INF", "module-info.java"]) rmSync(join(root, foreign), { recursive: true, force: true });
  maven(module, "compile", `${DEPENDENCY}:copy-dependencies`, "-DincludeScope=compile", "-DexcludeTypes=pom");
  return { root, module, runner: "Maven" };
}

export function consoleJar(module) {
  const jar = join(TOOLS, `${CONSOLE.name}-${CONSOLE.version}.jar`);
  if (!existsSync(jar)) fetch(module, `org.junit.platform:${CONSOLE.name}:${CONSOLE.version}`, TOOLS);
  return jar;
}

/** JUnit's console runs the classes that Maven has compiled, so that twenty runs need one build. */
export function passes({ module }, seed) {
  const jar = consoleJar(module);
  if (seed === 1 && run("mvn", ["-B", "-q", "test-compile"], module, QUICK).status !== 0) return false;
  const libraries = join(module, "target", "dependency");
  const jars = existsSync(libraries) ? readdirSync(libraries).map((file) => join(libraries, file)) : [];
  const args = [
    ...["-ea", "-jar", jar, "execute", "--fail-if-no-tests", "--details=none", "--scan-classpath=target/test-classes"],
    `--class-path=${["target/test-classes", "target/classes", ...jars].join(delimiter)}`,
    "--config=junit.jupiter.testmethod.order.default=org.junit.jupiter.api.MethodOrderer$Random",
    "--config=junit.jupiter.testclass.order.default=org.junit.jupiter.api.ClassOrderer$Random",
    `--config=junit.jupiter.execution.order.random.seed=${seed}`,
  ];
  return run("java", args, module, QUICK).status === 0;
}

function between(text, opening, closing) {
  const start = text.indexOf(opening);
  return start < 0 ? "" : text.slice(start, text.indexOf(closing, start));
}

export function coverage({ module }, files) {
  const report = join(module, "target", "site", "jacoco", "jacoco.xml");
  for (const old of [report, join(module, "target", "jacoco.exec")]) rmSync(old, { force: true });
  maven(module, `${JACOCO}:prepare-agent`, "test", `${JACOCO}:report`, "-Dmaven.test.failure.ignore=true");
  const xml = existsSync(report) ? readFileSync(report, "utf8") : "";
  const tally = (file, type) => {
    const inPackage = between(xml, `<package name="${dirname(file)}">`, "</package>");
    const own = between(inPackage, `<sourcefile name="${basename(file)}">`, "</sourcefile>");
    if (!own) return { covered: 0, total: 1 };
    const [, missed = 0, covered = 0] = new RegExp(`"${type}" missed="(\\d+)" covered="(\\d+)"`).exec(own) ?? [];
    return { covered: Number(covered), total: Number(missed) + Number(covered) };
  };
  return Object.fromEntries(
    files.map((file) => [file, { lines: tally(file, "LINE"), branches: tally(file, "BRANCH") }]),
  );
}

/** PIT cannot run a chosen few of its default mutants, so it runs them all and the sample is drawn from its report. */
export function mutation({ module }, file, sample) {
  const name = file.replace(/\.java$/, "").replaceAll("/", ".");
  const report = join(module, "target", "pit-reports", "mutations.xml");
  rmSync(report, { force: true });
  maven(module, "test-compile", "org.pitest:pitest-maven:mutationCoverage", `-DtargetClasses=${name},${name}$*`);
  const mutants = (existsSync(report) ? readFileSync(report, "utf8") : "")
    .split("<mutation ")
    .slice(1)
    .filter((entry) => !entry.includes("status='NON_VIABLE'"))
    .map((entry) => ({
      place: between(entry, "<mutatedClass>", "</indexes>"),
      killed: entry.startsWith("detected='true'"),
    }))
    .sort((a, b) => a.place.localeCompare(b.place, "en"));
  const drawn = sample(mutants);
  // A project with no tests has no report, and has killed nothing.
  return { killed: drawn.filter(({ killed }) => killed).length, total: drawn.length || 1 };
}
