import type { AnyFormat } from "../../../model/format.ts";
import type { RunEvent } from "../../../model/run.ts";
import { coverageTable } from "./coverage-table.ts";
import { jestJson } from "./jest-json.ts";
import { jestLog } from "./jest-log.ts";
import { mochaJson } from "./mocha-json.ts";
import { mochaCrash, mochaLog } from "./mocha-log.ts";
import { nodeSpec } from "./node-spec.ts";
import { playwrightBlob } from "./playwright-blob.ts";
import { playwrightJson } from "./playwright-json.ts";
import { playwrightLog } from "./playwright-log.ts";
import { vitestLog } from "./vitest-log.ts";

export const formats: readonly AnyFormat<RunEvent>[] = [
  jestJson,
  mochaJson,
  playwrightBlob,
  playwrightJson,
  playwrightLog,
  jestLog,
  vitestLog,
  mochaLog,
  mochaCrash,
  nodeSpec,
  coverageTable,
];
