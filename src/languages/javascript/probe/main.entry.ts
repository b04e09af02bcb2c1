// The probe: loads the instrumented code and executes cases, a batch for each line of its input.
import { readFileSync } from "node:fs";
import { createRequire, syncBuiltinESMExports } from "node:module";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { compileFunction } from "node:vm";
import {
  type Observation,
  PROBE_MARK,
  PROBE_WORLD_VARIABLE,
  type ProbeGreeting,
  type ProbeRequest,
} from "../../../model/case.ts";
import { messageOf } from "../../../model/errors.ts";
import { installDom } from "./component/dom.ts";
import { unitOf, Visit, warmUp, withUnits } from "./component/visit.ts";
import { hiddenFields } from "./describe.ts";
import { dates } from "./encode.ts";
import { Execution } from "./execute.ts";
import { installGuards } from "./guards.ts";
import { type Manifest, RUNTIME } from "./manifest.ts";
import { entriesOf } from "./operations.ts";
import { loadExpress } from "./respond.ts";
import { runtime, watchBuiltIns, watchErrors } from "./runtime.ts";
import { obstruct, resetState, state, watched } from "./state.ts";
import { Stubs, spied } from "./stubs.ts";
import { pinSurroundings, resetRandomness } from "./surroundings.ts";
import { resetTimers, settle, virtualiseTimers } from "./timers.ts";

const CASE_FUEL = 30_000;
const LOAD_FUEL = 50_000_000;
const LOAD_WAIT_MS = 3000;

const manifest: Manifest = JSON.parse(readFileSync(process.argv[2] ?? "", "utf8"));
const write = process.stdout.write.bind(process.stdout);
const exit = (process as unknown as { reallyExit(code: number): never }).reallyExit.bind(process);
const input = createInterface({ input: process.stdin });
const batches = input[Symbol.asyncIterator]();
let factory: ReturnType<typeof compileFunction> | undefined;
let modules: readonly unknown[] = [];

function send(message: ProbeGreeting | Observation): void {
  write(`${PROBE_MARK}${JSON.stringify(message)}\n`);
}

function reset(fuel: number): void {
  resetState(fuel);
  resetTimers();
  resetRandomness();
}

interface Bundle {
  modules: unknown[];
  spied: unknown[];
}

function adopt(bundle: Bundle | undefined): void {
  modules = bundle?.modules ?? [];
  spied.modules = bundle?.spied ?? [];
}

async function load(): Promise<void> {
  reset(LOAD_FUEL);
  state.loading = true;
  try {
    if (manifest.routes.length > 0) loadExpress(manifest.source);
    if (manifest.format === "esm") {
      const loaded = await settle(import(pathToFileURL(manifest.bundle).href), LOAD_WAIT_MS);
      if (loaded?.status === "rejected") throw loaded.reason;
      adopt(loaded?.value as Bundle | undefined);
    } else {
      factory ??= compileFunction(readFileSync(manifest.bundle, "utf8"), ["module", "exports", "require"], {
        filename: manifest.bundle,
      });
      const module = { exports: {} };
      watched(() => factory?.(module, module.exports, createRequire(manifest.source)));
      adopt(module.exports as Bundle);
    }
  } catch (error) {
    obstruct("crash", error instanceof Error ? `${error.name}: ${error.message}` : String(error));
  } finally {
    state.loading = false;
  }
}

async function serve({ steps, mutant, fresh, brief, hints }: ProbeRequest): Promise<Observation> {
  if (fresh && manifest.format === "cjs" && manifest.keepsState) {
    watchBuiltIns(false);
    await load();
  }
  reset(CASE_FUEL);
  state.mutant = mutant ?? -1;
  state.wantsHints = hints ?? false;
  watchBuiltIns(state.wantsHints);
  try {
    if (manifest.rendering && steps.some(({ op }) => unitOf(manifest, op)))
      return await new Visit(modules, manifest.rendering, new Stubs(manifest.stubbing)).run(steps, brief ?? false);
    return await new Execution(modules, manifest, brief ?? false).run(steps);
  } catch (error) {
    // A proxy or a getter of the code under test threw while its result was being looked at.
    obstruct("crash", messageOf(error));
    return { hits: [...state.hits], steps: [], facts: [], hints: [], obstacle: state.obstacle };
  }
}

function prepare(): void {
  dates.local = manifest.localDates;
  for (const name of manifest.hiddenFields) hiddenFields.add(name);
  Object.assign(globalThis, { [RUNTIME]: runtime });
  for (const stream of [process.stdout, process.stderr]) stream.write = () => true;
  for (const event of ["uncaughtException", "unhandledRejection"]) {
    process.on(event, (error) => obstruct("crash", `leaves an error that nothing handles: ${messageOf(error)}`));
  }
  installGuards(manifest.allowEffectsOnLoad);
  pinSurroundings(Number(process.env[PROBE_WORLD_VARIABLE] ?? 0), manifest);
  virtualiseTimers();
  watchErrors();
  syncBuiltinESMExports();
}

async function main(): Promise<void> {
  if (manifest.rendering) await installDom(manifest.rendering);
  prepare();
  await load();
  // Effects that loading set in motion belong to it, not to the first case.
  state.loading = true;
  await settle(Promise.resolve());
  if (manifest.rendering && !state.obstacle) warmUp(modules, manifest.rendering);
  state.loading = false;
  const hits = [...state.hits.keys()];
  send(
    state.obstacle ? { failed: state.obstacle } : { entries: withUnits(entriesOf(modules, manifest), manifest), hits },
  );
  for await (const line of batches) {
    for (const request of JSON.parse(line) as ProbeRequest[]) send(await serve(request));
  }
  exit(0);
}

void main();
