/** `network` stands for any infrastructure error, a full disk included. */
export type Category = "assertion" | "timeout" | "network" | "crash" | "unknown";

export interface Cause {
  category: Category;
  /** For `network`, what the message shows: "a refused connection". */
  sign?: string;
}

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join("|"), "im");

const ASSERTION = anyOf(
  /assertion|\bassert(?:\b|_)|ComparisonFailure|MultipleFailuresError|DID NOT RAISE|did not (?:panic|throw)/,
  /\bexpect(?:ed|ing|s)?\b|\bwant|\bbut (?:got|was|received)\b|\bactual:|\bmismatch|\bnot equal\b|\bdoes not (?:contain|match|equal)\b/,
  /\bshould (?:not )?(?:be|have|equal|contain|match)\b|\bError Trace:|^[ \t]{0,8}Failed: /,
  /\bshould (?:not )?(?:return|throw|reject|fail|include)\b|^Received(?: \w+)?:|\bgot:? ["'`]|["'] !==? ["']/,
);
/** testify's `NoError` only passes an error on, as an uncaught exception would. */
const PASSED_ON = "Received unexpected error:";
const CRASH = anyOf(
  /segmentation (?:fault|violation)|\bSIG(?:SEGV|ABRT|BUS|ILL|FPE|KILL)\b|core dumped|Fatal Python error/,
  /out of memory|OutOfMemoryError|\bMemoryError|stack ?overflow|overflowed its stack|Maximum call stack|RecursionError/,
  /^fatal error: |panic: runtime error|\bDATA RACE\b|\bcrashed\b|exited unexpectedly|terminated without properly/,
);
/** A fault in the code under test, which an infrastructure error elsewhere in the message does not excuse. */
const PROGRAMMING_ERROR = anyOf(
  /\b(?:Reference|Syntax|Range|Value|Name|Key|Attribute|Index|Import|ModuleNotFound|ZeroDivision|UnboundLocal)Error\b/,
  /\bTypeError\b(?!: (?:fetch failed|terminated))|\bCannot (?:read|set) propert|is not (?:a function|defined)\b/,
  /\b(?:NullPointer|ClassCast|Arithmetic|NumberFormat|IllegalArgument)Exception|OutOfBoundsException|index out of bounds|on a `None` value/,
);
const INFRASTRUCTURE: readonly (readonly [sign: string, pattern: RegExp])[] = [
  [
    "a refused connection",
    /\bECONNREFUSED\b|\bconnection refused\b|\bConnectionRefused(?:Error)?\b|actively refused|_CONNECTION_REFUSED\b/i,
  ],
  [
    "a failed DNS look-up",
    anyOf(
      /\bENOTFOUND\b|\bEAI_(?:AGAIN|FAIL|NONAME)\b|\bno such host\b|UnknownHostException|\bgaierror\b/,
      /failure in name resolution|Name or service not known|nodename nor servname|failed to lookup address/,
      /could not (?:resolve host|translate host name)|ERR_NAME_NOT_RESOLVED|NS_ERROR_UNKNOWN_HOST|\bdns error\b/,
    ),
  ],
  ["a full disk", /\bENOSPC\b|No space left on device|not enough space on the disk|\bEDQUOT\b|Disk quota exceeded/i],
  [
    "an unreachable host",
    anyOf(
      /\bE(?:NET|HOST)UNREACH\b|(?:network|host) is unreachable|no route to host|NoRouteToHostException/,
      /\bconnect ETIMEDOUT\b|\bconnect(?:ion)? timed out|\bConnectTimeout|\bdial tcp [^\n]{0,300}i\/o timeout/,
      /ERR_(?:INTERNET_DISCONNECTED|ADDRESS_UNREACHABLE|CONNECTION_TIMED_OUT)/,
    ),
  ],
  [
    "a dropped connection",
    /\bECONNRESET\b|\bconnection reset\b|ConnectionResetError|socket hang up|_CONNECTION_RESET\b/i,
  ],
];
const ANY_INFRASTRUCTURE = anyOf(...INFRASTRUCTURE.map(([, pattern]) => pattern));
/** Go prints all that a test logged, and a refusal that it logged and got past is not why it failed. */
const LOG_ENTRY = /^[\w-]+\.go:\d+: /m;
const TIMEOUT = /timed?[ -]?out|deadline (?:has )?(?:exceeded|elapsed)|DeadlineExceeded/i;
const PANIC = /^panic: |\bpanicked at\b/m;

/** Stack frames, numbered source excerpts, and headings that repeat the test's name. */
const NOT_SAID =
  /^(?:at .*(?::\d+|Native Method|Unknown Source|<anonymous>)\)?$|(?:> ?)?\d+ ?\||[●❯] |--- FAIL|=== RUN)/;
const PYTHON_FRAME = /^File "[^"]*", line \d/;
const PYTEST_SAYS = /^E {2,}/;

const COLOUR_CODE = /\x1b\[[\d;]{0,40}m/g;
const NATIVE_STACK = /\n(?:stack backtrace:|goroutine \d+ \[)/;

/** What a message says, without the stack and the source code that runners print with it. */
export function statementOf(message: string): string {
  const plain = message.includes("\x1b") ? message.replace(COLOUR_CODE, "") : message;
  const stack = plain.search(NATIVE_STACK);
  const said: string[] = [];
  const marked: string[] = [];
  let afterFrame = false;
  for (const untrimmed of (stack < 0 ? plain : plain.slice(0, stack)).split("\n")) {
    const line = untrimmed.trim();
    const isPythonSource = afterFrame && !/^[\w.]+(?:: |$)/.test(line);
    afterFrame = PYTHON_FRAME.test(line);
    if (PYTEST_SAYS.test(line)) marked.push(line.replace(PYTEST_SAYS, ""));
    else if (!afterFrame && !isPythonSource && !NOT_SAID.test(line)) said.push(line);
  }
  return (marked.length > 0 ? marked : said).join("\n");
}

/**
 * The kind of a failure, from its `statementOf`. `ownPattern` is a pattern of the user's that the statement matches.
 * Infrastructure is the one kind that can excuse a failure, so every sign of a fault in the code is looked for first.
 */
export function causeOf(statement: string, ownPattern?: string): Cause {
  const passedOn = statement.includes(PASSED_ON);
  const checked = passedOn ? statement.replace(/\bError Trace:/, "") : statement;
  if (ASSERTION.test(checked)) return { category: "assertion" };
  if (ownPattern !== undefined) return { category: "network", sign: `a match for your pattern "${ownPattern}"` };
  if (CRASH.test(statement)) return { category: "crash" };
  const last = statement.includes(".go:") ? (statement.split(LOG_ENTRY).at(-1) ?? "") : statement;
  const sign = ANY_INFRASTRUCTURE.test(last) ? INFRASTRUCTURE.find(([, one]) => one.test(last))?.[0] : undefined;
  if ((sign || TIMEOUT.test(statement)) && !PROGRAMMING_ERROR.test(statement))
    return sign ? { category: "network", sign } : { category: "timeout" };
  if (passedOn) return { category: "assertion" };
  return { category: PANIC.test(statement) ? "crash" : "unknown" };
}
