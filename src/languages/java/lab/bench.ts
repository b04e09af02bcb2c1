// The running of one suite's tests, which run/Bench.java does.
import { delimiter, join } from "node:path";
import { type Context, timeLeftMs } from "../../../model/context.ts";
import type { Workshop } from "../../../model/repair.ts";
import { isInside } from "../../../system/files.ts";
import { QUICK_START } from "../build/java.ts";
import type { Built } from "./forge.ts";
import { Jvm } from "./jvm.ts";
import type { Layout, Suite } from "./layout.ts";

interface Usage {
  turns: number;
  cpuMs: number;
  waitMs: number;
}

/** A test as it ran on the code as it is. */
export interface Seen {
  /** The class that JUnit is given, and its key for the test. */
  owner: string;
  key: string;
  suite: string;
  mavenName: string;
  gradleName: string;
  /** A stopped one has crashed, or had not ended. */
  outcome: "passed" | "failed" | "skipped" | "stopped";
  /** By the folder of the classes, their package's folders and their source's name. */
  hits: Map<string, number[]>;
  durationMs: number;
  used: Usage;
}

const NOTHING: Usage = { turns: 0, cpuMs: 0, waitMs: 0 };
/** What any test may use. One that failed runs further once it is mended. */
const LEAST: Usage = { turns: 4_000_000, cpuMs: 500, waitMs: 2000 };
const LEAST_FOR_SET_UP: Usage = { turns: 2_000_000, cpuMs: 1000, waitMs: 2000 };
const MARGIN = 10;
/** Verifying is much of the cost of loading a class. */
const UNVERIFIED = ["-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote"];
/** The build's own limit for the heap may be too small for our copies, or too large for a candidate that fills it. */
const DROPPED_FLAG = /^-Xm[sx]|^-XX:\+Use\w+GC$|^-XX:.*HeapDump|^-javaagent:.*jacoco|^-agentlib:jdwp/;

export class Bench {
  readonly suite: Suite;
  readonly #jvm: Jvm;
  /** By class: the most that one of its tests that ended has used. */
  readonly #heaviest = new Map<string, Usage>();
  #setUp = NOTHING;

  constructor(workshop: Workshop, { javaHome, units }: Layout, suite: Suite, own: string) {
    this.suite = suite;
    const isOwn = (path: string): boolean =>
      units.some(({ output }) => output === path) ||
      (isInside(path, workshop.project.workspaceRoot) && !path.endsWith(".jar"));
    const args = [
      ...[...QUICK_START, "-XX:+UseSerialGC", "-Xms128m", "-Xmx1g", ...UNVERIFIED, "-ea"],
      ...suite.jvmArgs.filter((flag) => !DROPPED_FLAG.test(flag)),
      ...["-cp", [...suite.classPath, own].join(delimiter)],
      ...["testloop.lab.Bench", suite.usesPlatform ? "Platform" : "Classic"],
    ];
    const command = { program: join(javaHome, "bin", "java"), args, cwd: suite.folder, env: suite.env };
    this.#jvm = new Jvm(workshop, command, ["folders", ...suite.classPath.filter(isOwn)]);
  }

  get lastWords(): string {
    return this.#jvm.lastWords;
  }

  /** After a test that ends the run, it goes on with the rest. */
  async trace(owner: string, context: Context): Promise<Seen[]> {
    const seen = new Map<string, Seen>();
    for (let before = -1; seen.size > before && timeLeftMs(context) > 0; ) {
      before = seen.size;
      const { replies } = await this.#jvm.ask(["trace", owner, ...seen.keys()], context);
      for (const [kind, ...fields] of replies)
        if (kind === "test") seen.set(fields[0] ?? "", this.#note(owner, fields));
      if (replies.at(-1)?.[0] !== "cut") break;
      // The JVM may be about to end.
      await this.#jvm.ask(["folders"], context);
    }
    return [...seen.values()];
  }

  #note(owner: string, fields: readonly string[]): Seen {
    const [key = "", suite = "", mavenName = "", gradleName = "", outcome, hits = "", ...numbers] = fields;
    const [durationMs = 0, ...figures] = numbers.map(Number);
    const used = outcome === "stopped" ? NOTHING : usageOf(figures);
    this.#heaviest.set(owner, most(used, this.#heaviest.get(owner) ?? NOTHING));
    this.#setUp = most(this.#setUp, usageOf(figures.slice(3)));
    const ending = outcome as Seen["outcome"];
    return { owner, key, suite, mavenName, gradleName, outcome: ending, hits: hitsIn(hits), durationMs, used };
  }

  /** Gives the tests that passed, or nothing at the deadline. */
  async attempt(
    id: number,
    built: Built,
    tests: readonly Seen[],
    spare: number,
    context: Context,
  ): Promise<Seen[] | undefined> {
    const setUp = figuresOf(most(LEAST_FOR_SET_UP, times(3, this.#setUp)));
    const wanted = tests.flatMap((test) => [test.owner, test.key, ...figuresOf(this.#allowanceOf(test))]);
    const request = ["attempt", built.overlay, id, built.host, spare, ...setUp, ...wanted];
    const { replies, isWhole } = await this.#jvm.ask(request, context);
    const passed = new Set(replies.map(([, key]) => key));
    return isWhole || timeLeftMs(context) > 0 ? tests.filter(({ key }) => passed.has(key)) : undefined;
  }

  #allowanceOf({ outcome, owner, used }: Seen): Usage {
    // Another test may have paid for what is made on first use. Few runaways get as far as the passing tests.
    const peers = outcome === "passed" ? [...this.#heaviest.values()] : [this.#heaviest.get(owner) ?? NOTHING];
    return [times(MARGIN, used), ...peers.map((peer) => times(3, peer))].reduce(most, LEAST);
  }
}

function hitsIn(text: string): Map<string, number[]> {
  const hits = new Map<string, number[]>();
  for (const row of text.split("\n").filter(Boolean)) {
    const colon = row.indexOf(":");
    const origin = join(row.slice(colon + 1));
    hits.set(origin, [...(hits.get(origin) ?? []), ...row.slice(0, colon).trim().split(" ").map(Number)]);
  }
  return hits;
}

function usageOf([turns = 0, cpuMs = 0, waitMs = 0]: readonly number[]): Usage {
  return { turns, cpuMs, waitMs };
}

function figuresOf({ turns, cpuMs, waitMs }: Usage): number[] {
  return [turns, cpuMs, waitMs];
}

function times(factor: number, usage: Usage): Usage {
  return usageOf(figuresOf(usage).map((figure) => figure * factor));
}

function most(a: Usage, b: Usage): Usage {
  return usageOf(figuresOf(a).map((figure, at) => Math.max(figure, figuresOf(b)[at] ?? 0)));
}
