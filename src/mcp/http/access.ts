import { createHash, timingSafeEqual } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import { isIP } from "node:net";
import { clip } from "../../model/text.ts";
import { isLoopback } from "./address.ts";
import { Refusal } from "./refusal.ts";

export interface Access {
  token: string | undefined;
  /** What the server is called, besides loopback, in lower case. */
  names: readonly string[];
}

/** Throws unless the request is for this server, from no foreign web page, and bears the token if there is one. */
export function checkAccess(headers: IncomingHttpHeaders, { token, names }: Access): void {
  const isOurs = (name: string): boolean => isLoopback(name) || names.includes(name);
  const { host = "", origin, authorization } = headers;
  const name = nameIn(host);
  // A page can point a name of its own at us, but not an address.
  if (!isOurs(name) && !(token && isIP(name))) {
    const wayOut = token ? "Start the server with --allow-host NAME to accept it." : "Use localhost or 127.0.0.1.";
    throw new Refusal(403, `The Host "${clip(host, 100)}" is not a name of this server. ${wayOut}`);
  }
  if (origin !== undefined && !isOurs(nameIn(/^https?:\/\/(.*)$/i.exec(origin)?.[1] ?? ""))) {
    throw new Refusal(403, `Requests from the Origin "${clip(origin, 100)}" are not accepted.`);
  }
  if (token) checkToken(authorization, token);
}

/** The name in `NAME[:PORT]`, or "" for anything else. */
export function nameIn(authority: string): string {
  const [, bracketed, plain] = /^(?:\[([\da-f:.]+)\]|([\w.-]+))(?::\d{1,5})?$/i.exec(authority) ?? [];
  return (bracketed ?? plain ?? "").toLowerCase();
}

function checkToken(authorization: string | undefined, token: string): void {
  const given = /^Bearer +(\S+)$/i.exec(authorization ?? "")?.[1];
  if (given !== undefined && timingSafeEqual(digest(given), digest(token))) return;
  const challenge = `Bearer realm="testloop"${given === undefined ? "" : ', error="invalid_token"'}`;
  const cause = given === undefined ? "This server needs a token." : "The token is wrong.";
  throw new Refusal(401, `${cause} Send the server's TESTLOOP_TOKEN as "Authorization: Bearer TOKEN".`, {
    headers: { "www-authenticate": challenge },
  });
}

/** Of one length, so that comparing shows nothing of the token's. */
function digest(text: string): Buffer {
  return createHash("sha256").update(text).digest();
}
