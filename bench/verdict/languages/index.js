// Each sets up its sample in `root`, and says where its files are and how CI runs its tests.
import { must } from "../shell.js";
import { javascript } from "./javascript.js";
import { python } from "./python.js";

function go(_root, { choose }) {
  const format = choose("report", ["-json", "-json", "-v"]);
  return {
    runner: "go test",
    ignored: [],
    sourceOf: (module) => `${module}/${module}.go`,
    testOf: (module) => `${module === "refund" ? "price" : module}/${module}_test.go`,
    command: (_to, shard) => ["go", "test", format, "-count=1", `./${shard ?? "..."}`],
  };
}

async function rust(root) {
  await must(["cargo", "generate-lockfile", "--offline"], root);
  return {
    runner: "cargo test",
    ignored: ["target"],
    sourceOf: (module) => `src/${module}.rs`,
    // Most modules have no such file, and hold their own tests.
    testOf: (module) => `tests/${module}.rs`,
    // Cargo names a test program on one stream, and the program reports on the other: their order must be kept.
    command: (_to, shard) => ["sh", "-c", 'exec cargo test --no-fail-fast "$@" 2>&1', "sh", ...(shard ? [shard] : [])],
  };
}

function java() {
  const classOf = (module) => module[0].toUpperCase() + module.slice(1);
  return {
    runner: "maven",
    ignored: ["target"],
    sourceOf: (module) => `src/main/java/shop/${classOf(module)}.java`,
    testOf: (module) => `src/test/java/shop/${classOf(module)}Test.java`,
    reportFolder: "target/surefire-reports",
    command: () => ["mvn", "--batch-mode", "test"],
  };
}

export const LANGUAGES = { javascript, python, go, rust, java };
