import { randomUUID } from "node:crypto";
import {
  isInitializeRequest,
  type McpServer,
  type RequestId,
  WebStandardStreamableHTTPServerTransport as Transport,
} from "@modelcontextprotocol/server";
import type { Exchange } from "./exchange.ts";
import { busy, Refusal } from "./refusal.ts";

export interface SessionLimits {
  most: number;
  /** A session with no open request or stream ends after this long. */
  idleMs: number;
  /** When all places are taken, a session that has been idle this long makes room. Few clients end their own. */
  spareAfterMs: number;
}

interface Session {
  transport: Transport;
  /** The requests and streams that are open. */
  open: Set<Exchange>;
  usedAt: number;
  expiry: NodeJS.Timeout;
}

type Message = { id?: RequestId; method?: string; params?: { requestId?: RequestId } } | null | undefined;

const CANCELLED = "notifications/cancelled";
const SESSION_NOT_FOUND = -32001;

/** The sessions of clients whose protocol version starts with `initialize`. */
export class Sessions {
  readonly #all = new Map<string, Session>();
  readonly #createServer: () => McpServer;
  readonly #limits: SessionLimits;

  constructor(createServer: () => McpServer, limits: SessionLimits) {
    this.#createServer = createServer;
    this.#limits = limits;
  }

  async serve(exchange: Exchange): Promise<Response> {
    const id = exchange.request.headers.get("mcp-session-id");
    const known = id === null ? undefined : this.#all.get(id);
    if (known) return serveIn(known, exchange);
    if (isInitializeRequest(exchange.parsedBody)) return this.#start(exchange);
    if (id === null) {
      throw new Refusal(400, "Send a valid initialize request first, then its Mcp-Session-Id with every request.");
    }
    throw new Refusal(404, "Session not found: it has ended or expired. Initialize again.", {
      code: SESSION_NOT_FOUND,
    });
  }

  async close(): Promise<void> {
    await Promise.all([...this.#all.values()].map(({ transport }) => transport.close()));
  }

  async #start(exchange: Exchange): Promise<Response> {
    if (this.#all.size >= this.#limits.most) this.#makeRoom();
    const session = this.#add();
    await this.#createServer().connect(session.transport);
    const response = await serveIn(session, exchange);
    if (!response.ok) await session.transport.close();
    return response;
  }

  /** Apart from `#start`, so that these long-lived closures hold no request. */
  #add(): Session {
    const id = randomUUID();
    const transport = new Transport({ sessionIdGenerator: () => id });
    const open = new Set<Exchange>();
    const expiry = setTimeout(() => open.size === 0 && transport.close(), this.#limits.idleMs).unref();
    transport.onclose = (): void => {
      clearTimeout(expiry);
      this.#all.delete(id);
    };
    const session = { transport, open, usedAt: Date.now(), expiry };
    this.#all.set(id, session);
    return session;
  }

  #makeRoom(): void {
    const [oldest] = [...this.#all.values()].filter(({ open }) => open.size === 0).sort((a, b) => a.usedAt - b.usedAt);
    if (!oldest || Date.now() - oldest.usedAt < this.#limits.spareAfterMs) {
      throw busy(`The server has its limit of ${this.#limits.most} sessions, all in use.`);
    }
    void oldest.transport.close();
  }
}

async function serveIn(session: Session, exchange: Exchange): Promise<Response> {
  const { transport, open } = session;
  const { request, parsedBody, ended } = exchange;
  open.add(exchange);
  const response = await transport.handleRequest(request, { parsedBody });
  const messages = response.ok ? ([parsedBody].flat() as Message[]) : [];
  for (const message of messages) if (message?.method === CANCELLED) endStream(session, message.params?.requestId);
  void ended.then(() => {
    open.delete(exchange);
    session.usedAt = Date.now();
    session.expiry.refresh();
    // Streams cannot be resumed, so the work of a client that has left would hold its project for nothing.
    for (const message of request.signal.aborted ? messages : []) {
      if (message?.method)
        transport.onmessage?.({ jsonrpc: "2.0", method: CANCELLED, params: { requestId: message.id } });
    }
  });
  return response;
}

/** A cancelled request gets no answer, so nothing else would end its stream. A batch's stream serves others too. */
function endStream({ transport, open }: Session, id: RequestId | undefined): void {
  if (id !== undefined && [...open].some(({ parsedBody }) => (parsedBody as Message)?.id === id)) {
    transport.closeSSEStream(id);
  }
}
