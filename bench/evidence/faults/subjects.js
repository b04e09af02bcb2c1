// For each language: how to obtain a real project with its own tests, and how to learn which test files fail.
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, delimiter, dirname, join } from "node:path";
import { outputOf, run } from "../../generate/command.js";
import { prepareOwn as prepareGo } from "../../generate/go.js";
import { prepare as prepareJava } from "../../generate/java.js";
import { prepareOwn as prepareRust } from "../../generate/rust.js";

const LIMIT = { limitMs: 45_000 };
const BUILT = /(?:^|\/)(?:node_modules|target|\.git|\.venv)\//;

export const filesOf = (root, pattern) =>
  readdirSync(root, { recursive: true })
    .filter((file) => pattern.test(file) && !BUILT.test(file))
    .sort();
const textOf = (root, file) => readFileSync(join(root, file), "utf8");
const captured = (text, pattern) => [...text.matchAll(pattern)].map(([, first]) => first);

function unpack(root) {
  const [archive] = readdirSync(root);
  outputOf("tar", ["xzf", archive, "--strip-components=1"], root);
  rmSync(join(root, archive));
}

const javascript = {
  subject: "fast-uri@3.0.6",
  sources: /^(?:lib\/.*|[^/.]*)(?<!\.test|benchmark)\.js$/,
  opening: /^\s*(?:async )?function .*\) \{$/,
  crash: 'throw new Error("planted");',
  tests: (root) => filesOf(root, /\.test\.js$/),
  prepare({ name, version }, root) {
    outputOf("npm", ["pack", `${name}@${version}`], root);
    unpack(root);
    // Linters and type checkers are most of the download, and no test loads them.
    const manifest = JSON.parse(textOf(root, "package.json"));
    const tests = this.tests(root).map((file) => textOf(root, file));
    const isLoaded = ([library]) => tests.some((text) => text.includes(`require('${library}')`));
    manifest.devDependencies = Object.fromEntries(Object.entries(manifest.devDependencies ?? {}).filter(isLoaded));
    manifest.scripts = { test: "node --test" };
    writeFileSync(join(root, "package.json"), JSON.stringify(manifest, null, 2));
    outputOf("npm", ["install", "--ignore-scripts", "--no-audit"], root);
  },
  failing(root) {
    return this.tests(root).filter((file) => run(process.execPath, [file], root, LIMIT).status !== 0);
  },
};

const python = {
  subject: "isodate@0.7.2",
  sources: /^(?!docs\/|misc\/|setup\.py)(?!(?:.*\/)?test_[^/]*$).*\.py$/,
  opening: /^\s*def .*:$/,
  crash: 'raise RuntimeError("planted")',
  tests: (root) => filesOf(root, /^tests\/(?:.*\/)?test_[^/]*\.py$/),
  prepare({ name, version }, root) {
    outputOf("python3", ["-m", "pip", "download", "-q", "--no-deps", "--no-binary", name, `${name}==${version}`], root);
    unpack(root);
    writeFileSync(join(root, "pytest.ini"), "[pytest]\ntestpaths = tests\npythonpath = src .\n");
  },
  failing(root) {
    const args = ["-B", "-m", "pytest", "-q", "-rfE", "--tb=no", "--continue-on-collection-errors"];
    const { status, stdout } = run("python3", [...args, "-p", "no:cacheprovider"], root, LIMIT);
    return status === 0 || (status === 1 && /\d+ (?:failed|error)/.test(stdout))
      ? captured(stdout, /^(?:FAILED|ERROR) (\S+?\.py)/gm)
      : undefined;
  },
};

const go = {
  subject: "github.com/hashicorp/hcl@v1.0.0",
  sources: /(?<!_test)\.go$/,
  opening: /^func .*\{$/,
  crash: 'panic("planted")',
  tests: (root) => filesOf(root, /_test\.go$/),
  prepare: prepareGo,
  failing(root) {
    const { status, stdout } = run("go", ["test", "-json", "-vet=off", "-timeout=10s", "./..."], root, LIMIT);
    if (status === null || stdout.includes("[build failed]")) return undefined;
    const module = /^module (\S+)/m.exec(textOf(root, "go.mod"))[1];
    const events = stdout.split("\n").flatMap((line) => (line.startsWith("{") ? JSON.parse(line) : []));
    const ended = (action) => events.filter(({ Action }) => Action === action);
    const passed = new Set([...ended("pass"), ...ended("skip")].map(({ Package, Test }) => `${Package} ${Test}`));
    // A panic ends its package's run, so a test that did not get to pass counts as broken.
    return this.tests(root).filter((file) =>
      captured(textOf(root, file), /^func (Test\w*)\(\w+ \*testing\.T\)/gm).some(
        (test) => !passed.has(`${join(module, dirname(file))} ${test}`),
      ),
    );
  },
};

const rust = {
  subject: "semver@1.0.27",
  sources: /^(?:src\/.*|tests\/.*\/.*)\.rs$/,
  opening: /^\s*(?:pub(?:\(\w+\))? )?fn .*\{$/,
  crash: 'if true { panic!("planted"); }',
  tests: (root) => filesOf(root, /\.rs$/).filter((file) => textOf(root, file).includes("#[test]")),
  prepare: prepareRust,
  failing(root) {
    const env = { CARGO_PROFILE_TEST_DEBUG: "0", CARGO_PROFILE_DEV_DEBUG: "0" };
    const { status, stderr } = run("cargo", ["test", "--tests", "--no-fail-fast"], root, { ...LIMIT, env });
    if (status === null || stderr.includes("could not compile")) return undefined;
    const units = stderr.includes("rerun pass `--lib`") ? this.tests(root).filter((f) => f.startsWith("src/")) : [];
    return [...units, ...captured(stderr, /rerun pass `--test (\S+)`/g).map((name) => `tests/${name}.rs`)];
  },
};

const DEPENDENCY = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1";
const TEST_LIBRARIES = [
  "org.junit.platform:junit-platform-console-standalone:1.11.4",
  "commons-io:commons-io:2.16.1",
  "org.mockito:mockito-core:4.11.0",
  "net.bytebuddy:byte-buddy:1.12.19",
  "net.bytebuddy:byte-buddy-agent:1.12.19",
  "org.objenesis:objenesis:3.3",
];
const QUICK_JVM = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"];
const CLASS_PATH = ["target/classes", "src/test/resources", "target/dependency/*"].join(delimiter);
const javac = (root, files) => {
  const options = ["-nowarn", "-proc:none", "-encoding", "UTF-8", "-cp", CLASS_PATH, "-d", "target/classes"];
  return run("javac", [...QUICK_JVM.map((flag) => `-J${flag}`), ...options, ...files], root);
};

const java = {
  subject: "commons-cli:commons-cli@1.9.0",
  sources: /^src\/main\/.*\.java$/,
  opening: /^\s*(?:public|protected|private) (?:static |final )*[\w<>[\]?, .]+ [a-z]\w*\(.*\{$/,
  crash: 'if (true) throw new Error("planted");',
  tests: (root) => filesOf(root, /^src\/test\/.*Tests?\.java$/),
  prepare(subject, root) {
    prepareJava(subject, root);
    const fetch = (artifact, folder) =>
      outputOf(
        "mvn",
        ["-B", "-q", `${DEPENDENCY}:copy`, `-Dartifact=${artifact}`, `-DoutputDirectory=${folder}`],
        root,
      );
    fetch(`${subject.name}:${subject.version}:jar:test-sources`, "target/tests");
    for (const library of TEST_LIBRARIES) fetch(library, "target/dependency");
    const archive = join(root, "target/tests");
    outputOf("jar", ["xf", readdirSync(archive)[0]], archive);
    for (const file of filesOf(archive, /^(?!META-INF).*\/.*\.\w+$/))
      cpSync(join(archive, file), join(root, "src/test", file.endsWith(".java") ? "java" : "resources", file));
    const { status, stderr } = javac(root, filesOf(root, /\.java$/));
    if (status !== 0) throw new Error(stderr);
  },
  /** Faults lie in methods' bodies, so only the files edited since the last run need compiling. */
  failing(root, edited) {
    if (edited.length > 0 && javac(root, edited).status !== 0) return undefined;
    const report = join(root, "target/reports/TEST-junit-jupiter.xml");
    rmSync(report, { force: true });
    mkdirSync(dirname(report), { recursive: true });
    const launcher = ["-cp", CLASS_PATH, "org.junit.platform.console.ConsoleLauncher", "execute", "--details=none"];
    const options = [
      "--scan-classpath=target/classes",
      "--include-engine=junit-jupiter",
      "--reports-dir=target/reports",
    ];
    run("java", [...QUICK_JVM, "-Xmx512m", ...launcher, ...options], root, LIMIT);
    if (!existsSync(report)) return undefined;
    const classes = captured(readFileSync(report, "utf8"), /classname="([\w.]+)[^>]*>\s*<(?:failure|error)/g);
    return this.tests(root).filter((file) => classes.some((name) => name.endsWith(`.${basename(file, ".java")}`)));
  },
};

export const LANGUAGES = { python, go, rust, java, javascript };
