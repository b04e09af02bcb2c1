import { once } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import { isJsonContentType, PARSE_ERROR } from "@modelcontextprotocol/server";
import { messageOf } from "../../model/errors.ts";
import { LIMITS } from "./limits.ts";
import { busy, Refusal } from "./refusal.ts";

/** One request as the SDK takes it. */
export interface Exchange {
  /** It has no body. Its signal aborts if the client leaves before the answer is whole. */
  request: Request;
  parsedBody: unknown;
  /** Settles when the answer is whole or the client has left. */
  ended: Promise<void>;
}

let heldBytes = 0;

export async function receive(incoming: IncomingMessage, outgoing: ServerResponse): Promise<Exchange> {
  const left = new AbortController();
  const ended = new Promise<void>((resolve) => {
    outgoing.once("close", () => {
      if (!outgoing.writableEnded) left.abort();
      resolve();
    });
  });
  const { method } = incoming;
  const parsedBody = method === "POST" ? await readJson(incoming, ended) : undefined;
  const headers = Object.entries(incoming.headers).map(([name, value]): [string, string] => [name, String(value)]);
  return { request: new Request("http://localhost/mcp", { method, headers, signal: left.signal }), parsedBody, ended };
}

async function readJson(incoming: IncomingMessage, ended: Promise<void>): Promise<unknown> {
  if (!isJsonContentType(incoming.headers["content-type"] ?? null)) {
    throw new Refusal(415, "The Content-Type must be application/json.");
  }
  const text = new TextDecoder().decode(await readBody(incoming, ended));
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new Refusal(400, `The body is not JSON: ${messageOf(error)}.`, { code: PARSE_ERROR });
  }
}

async function readBody(incoming: IncomingMessage, ended: Promise<void>): Promise<Buffer> {
  checkSize(Number(incoming.headers["content-length"]));
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    // The connection must outlive a refusal, or the client would never read it.
    for await (const chunk of incoming.iterator({ destroyOnReturn: false })) {
      size += chunk.length;
      heldBytes += chunk.length;
      checkSize(size);
      if (heldBytes > LIMITS.heldBytes) throw busy("The server holds as many large requests as it may.");
      chunks.push(chunk);
    }
    return Buffer.concat(chunks.splice(0));
  } finally {
    void ended.then(() => {
      heldBytes -= size;
    });
  }
}

function checkSize(bytes: number): void {
  if (!(bytes > LIMITS.bodyBytes)) return;
  const limit = `${LIMITS.bodyBytes / 1024 ** 2} MB`;
  throw new Refusal(413, `The body is larger than the limit of ${limit}. Pass a large report or log by its path.`);
}

/** Writes a response as it comes, and cancels its stream as soon as the client leaves. */
export async function send(response: Response, outgoing: ServerResponse): Promise<void> {
  if (outgoing.destroyed) return response.body?.cancel();
  outgoing.writeHead(response.status, Object.fromEntries(response.headers));
  // Clients limit the wait for the first byte, and a run may be silent for long.
  if (response.headers.get("content-type")?.startsWith("text/event-stream")) outgoing.flushHeaders();
  const reader = response.body?.getReader();
  const closed = once(outgoing, "close")
    .then(() => reader?.cancel())
    .catch(() => {});
  for (let part = await reader?.read(); part && !part.done; part = await reader?.read()) {
    if (!outgoing.write(part.value)) await Promise.race([once(outgoing, "drain"), closed]);
  }
  outgoing.end();
}
