/** A call that cannot be served. Failing tests, time-outs and crashed children are values, not errors. */
export class UserError extends Error {
  override readonly name = "UserError";

  /** `cause` says what is wrong, `wayOut` what the caller can do about it. Both are whole sentences. */
  constructor(cause: string, wayOut?: string) {
    super(wayOut ? `${cause} ${wayOut}` : cause);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | undefined)?.code;
  return typeof code === "string" ? code : undefined;
}

/** There is nothing to run. Among several projects, that is no fault of the run. */
export class NoTestsError extends UserError {
  constructor(cause: string, wayOut = "Check the path, or write some with generate_tests.") {
    super(cause, wayOut);
  }
}

/** For a `catch` where a `UserError` only means that there is nothing to be had. */
export function nothingIfRefused(error: unknown): undefined {
  if (error instanceof UserError) return undefined;
  throw error;
}
