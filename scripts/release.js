// Builds the files of a release: `node scripts/release.js REPOSITORY_URL FOLDER`. It needs tar and zip.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const read = (path) => readFileSync(join(ROOT, path), "utf8");
const manifest = JSON.parse(read("package.json"));
const TARBALL = "testloop.tgz";
const ZIP = "testloop-windows-x64.zip";

function refuse(message) {
  process.stderr.write(`${message}\n`);
  process.exit(2);
}

function run(program, args, cwd) {
  execFileSync(program, args, { cwd, stdio: ["ignore", 2, 2], timeout: 600_000 });
}

function pack(scratch) {
  run("npm", ["pack", "--loglevel=error", "--ignore-scripts=false", "--pack-destination", scratch], ROOT);
  renameSync(join(scratch, `${manifest.name}-${manifest.version}.tgz`), join(scratch, TARBALL));
}

/** The package with its libraries for Windows and a launcher for each program, so that it needs Node.js alone. */
function zipForWindows(scratch) {
  const folder = join(scratch, "testloop");
  run("tar", ["-xzf", TARBALL], scratch);
  renameSync(join(scratch, "package"), folder);
  copyFileSync(join(ROOT, "package-lock.json"), join(folder, "package-lock.json"));
  const flags = [
    "--omit=dev",
    "--os=win32",
    "--cpu=x64",
    "--ignore-scripts",
    "--no-bin-links",
    "--no-audit",
    "--no-fund",
  ];
  run("npm", ["ci", ...flags], folder);
  rmSync(join(folder, "package-lock.json"));
  for (const [name, script] of Object.entries(manifest.bin)) {
    writeFileSync(join(folder, `${name}.cmd`), `@node "%~dp0${script.replaceAll("/", "\\")}" %*\r\n`);
  }
  run("zip", ["-qrX", ZIP, "testloop"], scratch);
}

/** Copies a file into the release, beside its sum as `sha256sum --check` reads it. Returns the sum. */
function publish(name, content, folder) {
  const sum = createHash("sha256").update(content).digest("hex");
  writeFileSync(join(folder, name), content);
  writeFileSync(join(folder, `${name}.sha256`), `${sum}  ${name}\n`);
  return sum;
}

const [address, target] = process.argv.slice(2);
if (!target) refuse("Usage: node scripts/release.js REPOSITORY_URL FOLDER");
// The address is written into a shell script and a Ruby file, so it may hold nothing that either would interpret.
if (!/^(https|file):\/\/[\w./:~%+-]+$/.test(address)) refuse(`${address} is not a plain https:// or file:// URL.`);
const repository = address.replace(/(\.git)?\/?$/, "");
const folder = resolve(target);
if (existsSync(folder) && readdirSync(folder).length > 0) refuse(`${folder} is not empty. Name a new folder.`);

const scratch = mkdtempSync(join(tmpdir(), "testloop-release-"));
try {
  pack(scratch);
  zipForWindows(scratch);
  mkdirSync(folder, { recursive: true });
  const sum = publish(TARBALL, readFileSync(join(scratch, TARBALL)), folder);
  publish(ZIP, readFileSync(join(scratch, ZIP)), folder);
  const script = read("packaging/install.sh").replace("released_from=''", `released_from='${repository}'`);
  publish("install.sh", script, folder);
  const values = { REPOSITORY: repository, VERSION: manifest.version, SHA256: sum };
  const formula = read("packaging/testloop.rb.in").replace(/@(\w+)@/g, (_, name) => values[name]);
  writeFileSync(join(folder, "testloop.rb"), formula);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
