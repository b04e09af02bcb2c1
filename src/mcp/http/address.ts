import { isIPv4 } from "node:net";
import { UserError } from "../../model/errors.ts";

export interface Address {
  /** Absent for every interface. */
  host: string | undefined;
  port: number;
  /** Why it is not the address that was asked for. */
  notice?: string;
}

export function isLoopback(host: string): boolean {
  return host === "localhost" || host === "::1" || (isIPv4(host) && host.startsWith("127."));
}

/** Where to listen for `HOST:PORT`. Without a token that is always loopback. */
export function addressFor(addr: string, hasToken: boolean): Address {
  const [, bracketed, plain, digits] = /^(?:\[([\da-f:.]+)\]|([\w.-]*)):(\d{1,5})$/i.exec(addr) ?? [];
  const port = Number(digits);
  if (digits === undefined || port > 65_535) {
    throw new UserError(`--addr ${addr} is not HOST:PORT.`, "Write it as 127.0.0.1:8080, [::1]:8080 or :8080.");
  }
  const host = (bracketed ?? plain)?.toLowerCase() || undefined;
  // A name could resolve to anything.
  if (host === "localhost") return { host: "127.0.0.1", port };
  if (hasToken || (host && isLoopback(host))) return { host, port };
  const notice = `TESTLOOP_TOKEN is not set, so the server listens on loopback only, not on ${addr}. Set it to serve other machines.`;
  return { host: "127.0.0.1", port, notice };
}
