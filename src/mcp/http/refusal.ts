const SERVER_ERROR = -32000;

/** A request that is turned away before it reaches a tool. */
export class Refusal extends Error {
  readonly #status: number;
  readonly #code: number;
  readonly #headers: Record<string, string>;

  constructor(status: number, message: string, more: { code?: number; headers?: Record<string, string> } = {}) {
    super(message);
    this.#status = status;
    this.#code = more.code ?? SERVER_ERROR;
    this.#headers = more.headers ?? {};
  }

  /** As a JSON-RPC error, whose message clients show. */
  toResponse(): Response {
    const body = { jsonrpc: "2.0", id: null, error: { code: this.#code, message: this.message } };
    return Response.json(body, { status: this.#status, headers: this.#headers });
  }
}

export function busy(cause: string): Refusal {
  return new Refusal(503, `${cause} Try again shortly.`, { headers: { "retry-after": "5" } });
}
