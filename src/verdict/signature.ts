import { createHash } from "node:crypto";
import { clip } from "../model/text.ts";
import { type Category, causeOf, statementOf } from "./category.ts";
import { withoutIncidentals } from "./incidentals.ts";

const SHOWN = { start: 200, end: 100 };

/** From here on a message holds only what describes the run: other tests, attachments, the machine. */
const APPENDIX = /^(?:running tests:|attachment #\d|Error Context: |Build info: )/m;
/** Lines that say where or in which test it happened, or that the runner adds to any failure. */
const ASIDE =
  /^(?:note: run with|\.\.\. \d+ (?:more|common frames)|Error Trace:|Test: {0,20}\t|Traceback \(most|\(Session info:|For documentation on|exit status \d+$|FAIL\b|[\s|^~]*$|\S+\.go:\d+$|at .*:\d+\)? \{$)/;
const PLACE_IN_FRONT = /^(?:[\w./\\-]+\.go:\d+:(?: |$)|thread '[^']*' (?:\(\d+\) )?panicked at (?:\S+:\d+:$)?)/;
/** Playwright's log of retries, of which only the first step names what was awaited. */
const CALL_LOG = /^(?:Call log:|=+ logs =+)$/m;
const AWAITED = /(?:waiting for|navigating to) .*/;
/** Messages that are the same for any fault of their kind, so that only the place tells two apart. */
const SAYS_NOTHING =
  /^[\w.$]+(?:Error|Exception):?$|nil pointer dereference|on a `None` value|^explicit panic$|^not (?:yet )?implemented$/;
const PLACE = /([\w-]{1,100}\.(?:[cm]?[jt]sx?|go|py|rs|java|kt)):(\d+)/;
const NOT_THE_USERS =
  /node_modules|site-packages|\/rustc\/|\/src\/(?:runtime|testing)\/|\bat (?:java|jdk|org\.junit)\./;

/** What failures of one cause share, for any message whose `statementOf` is `statement`. */
export function signerOf(statement: string, category: Category): (message: string) => string {
  const said = essenceOf(statement);
  const masked = withoutIncidentals(said, category === "assertion");
  const needsPlace = SAYS_NOTHING.test(said);
  return (message) => `${masked}${needsPlace ? placeIn(message) : ""}` || "(no message)";
}

/** The signature of one message, as a group of failures shows it. */
export function signatureOf(message: string): string {
  const statement = statementOf(message);
  return shortened(signerOf(statement, causeOf(statement).category)(message));
}

/** A long signature by its two ends, and a hash that tells it from others with the same ends. */
export function shortened(signature: string): string {
  if (signature.length <= SHOWN.start + SHOWN.end) return signature;
  const end = signature.slice(-SHOWN.end).replace(/^[\udc00-\udfff]/, "");
  return `${clip(signature, SHOWN.start)}${end} #${createHash("sha256").update(signature).digest("hex").slice(0, 8)}`;
}

function essenceOf(statement: string): string {
  const appendix = statement.search(APPENDIX);
  const main = appendix > 0 ? statement.slice(0, appendix) : statement;
  const [body = "", log = ""] = CALL_LOG.test(main) ? main.split(CALL_LOG, 2) : [main];
  const said: string[] = [];
  // Spaces within a line stay, as they may be all that two values differ in.
  let previous = "";
  const add = (line: string): void => {
    if (line && line !== previous) said.push(line);
    previous = line;
  };
  for (const line of body.split("\n")) if (!ASIDE.test(line)) add(line.replace(PLACE_IN_FRONT, "").trim());
  add(AWAITED.exec(log)?.[0].trim() ?? "");
  return said.join(" ") || statement.trim();
}

function placeIn(message: string): string {
  const frame = message.split("\n").find((line) => PLACE.test(line) && !NOT_THE_USERS.test(line));
  return frame ? ` (at ${PLACE.exec(frame)?.[0]})` : "";
}
