// Preloaded into each test file's process. `node --test` takes an exit with code 0 for a pass, whatever had yet to run.
import { emit } from "./shared.ts";

const exit = process.exit.bind(process);

process.exit = (code) => {
  const frames = (new Error().stack ?? "").split("\n").slice(2);
  const usesRunner = (process as { moduleLoadList?: string[] }).moduleLoadList?.includes("NativeModule test");
  if (usesRunner && process.env.NODE_TEST_CONTEXT && !frames[0]?.includes("node:")) {
    const message = [`process.exit(${code ?? ""}) ended this file before its tests had all reported.`, ...frames];
    emit({ type: "error", problem: { message: message.join("\n"), file: process.argv[1] } });
  }
  return exit(code);
};
