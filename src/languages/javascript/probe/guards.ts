import childProcess from "node:child_process";
import dgram from "node:dgram";
import dns from "node:dns";
import fs from "node:fs";
import net from "node:net";
import { PassThrough } from "node:stream";
import workerThreads from "node:worker_threads";
import { intercept, obstruct, state } from "./state.ts";

const READS = /^(read|exists|l?stat|fstat|access|realpath|opendir|createReadStream|glob|close|openAsBlob)/;
const MODULE_FILE = /\.(?:[cm]?js|json|node)$/;

/**
 * Makes every effect on the world fail, and marks the case that tried. The system's sandbox is the wall; this tells
 * us which cases must not become tests, since those run unconfined later.
 */
export function installGuards(allowOnLoad: boolean): void {
  const refuse = (what: string, subject?: unknown): void => {
    if (state.loading && allowOnLoad) return;
    const named = typeof subject === "string" ? ` (${JSON.stringify(subject.slice(0, 80))})` : "";
    obstruct("effect", `${what}${named}`);
    throw Object.assign(new Error(`testloop does not allow this: ${what}`), { code: "EPERM" });
  };
  const forbid = (owner: object, names: readonly string[], what: string): void => {
    for (const name of names) {
      intercept(owner, name, (original, self, args) => {
        refuse(what, args[0]);
        return original.apply(self, args);
      });
    }
  };

  for (const files of [fs, fs.promises]) {
    for (const name of functionsOf(files)) {
      intercept(files, name, (original, self, args) => {
        const [subject, flags] = args;
        const opensToRead =
          /^open(Sync)?$/.test(name) && (typeof flags === "function" || ["r", 0, undefined].includes(flags as string));
        if (READS.test(name) || opensToRead) {
          // Loading code reads files. Anything else that a call reads may be missing on another machine.
          const loads =
            state.loading || typeof subject === "number" || (MODULE_FILE.test(String(subject)) && isLoadingModule());
          if (state.active && !loads) refuse("reads files", subject);
        } else if (!(name.startsWith("write") && (subject === 1 || subject === 2))) {
          refuse("changes files", subject);
        }
        return original.apply(self, args);
      });
    }
  }
  forbid(childProcess, functionsOf(childProcess), "starts a process");
  forbid(childProcess.ChildProcess.prototype, ["spawn"], "starts a process");
  forbid(net.Socket.prototype, ["connect"], "uses the network");
  forbid(net.Server.prototype, ["listen"], "uses the network");
  forbid(dgram.Socket.prototype, ["bind", "connect", "send"], "uses the network");
  for (const resolver of [dns, dns.promises, dns.Resolver.prototype, dns.promises.Resolver.prototype]) {
    forbid(
      resolver,
      functionsOf(resolver).filter((name) => /^(lookup|resolve|reverse)/.test(name)),
      "uses the network",
    );
  }
  forbid(globalThis, ["fetch"], "uses the network");
  forbid(process, ["kill", "_kill"], "signals a process");
  forbid(process, ["exit", "abort", "reallyExit"], "ends the process");
  forbid(process, ["chdir", "setuid", "setgid"], "changes the process");
  // The real one carries the protocol.
  Object.defineProperty(process, "stdin", { value: new PassThrough() });
  forbid(process.stdin, ["on", "once", "read", "resume", "pipe"], "reads standard input");
  Object.defineProperty(workerThreads, "Worker", {
    value: new Proxy(workerThreads.Worker, {
      construct(target, args) {
        refuse("starts a thread");
        return Reflect.construct(target, args);
      },
    }),
  });
}

function functionsOf(owner: object): string[] {
  return Object.keys(owner).filter(
    (name) => /^[a-z]/.test(name) && name !== "promises" && typeof Reflect.get(owner, name) === "function",
  );
}

function isLoadingModule(): boolean {
  return /node:internal\/modules/.test(new Error().stack?.split("\n").slice(1, 7).join("") ?? "");
}
