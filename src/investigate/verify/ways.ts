// Whether two failures of one test are the same failure.
import type { Problem } from "../../model/run.ts";
import { clip } from "../../model/text.ts";
import { causeOf, statementOf } from "../../verdict/category.ts";
import { signerOf } from "../../verdict/signature.ts";

/** How a test failed. */
export interface Way {
  /** Its message, without what differs from run to run. */
  said: string;
  /** The compared values, and the line of source at which it failed. */
  details: string;
  /** What it shows of a service that is not there: "a refused connection". */
  outage?: string;
}

const LONGEST = 20_000;
/** The share of the shorter message's words that the longer must have. Reporters add to a message, and cut it. */
const ALIKE_FROM = 0.75;
const CLAUSE_END = /[\n,;'"`<>()[\]]|: /;

export function wayOf({ message, expected = "", received = "" }: Problem, sourceLine = ""): Way {
  const statement = clip(statementOf(message), LONGEST);
  const cause = causeOf(statement);
  // A test that asserts that there is no error fails on an absent service too.
  const clauses = statement.split(CLAUSE_END);
  const outage = cause.sign ?? clauses.map((clause) => causeOf(clause).sign).find(Boolean);
  const details = [expected, received, sourceLine].map((text) => clip(text, LONGEST)).join("\n");
  return { said: signerOf(statement, cause.category)(""), details, outage };
}

/** The failures of namesakes, or a run's errors, as one. */
export function joinWays(ways: readonly Way[]): Way {
  const joined = (part: "said" | "details"): string =>
    ways
      .map((way) => way[part])
      .sort()
      .join("\n");
  return { said: joined("said"), details: joined("details"), outage: ways.find(({ outage }) => outage)?.outage };
}

const textOf = ({ said, details }: Way): string => `${said}\n${details}`;
const tokensOf = (text: string): Set<string> => new Set(text.match(/-?\d+(?:\.\d+)?|\p{L}+/gu));
const isNumber = (token: string): boolean => /\d/.test(token);
const varies = (ways: readonly Way[]): boolean => new Set(ways.map(textOf)).size > 1;

/** The words and numbers that every one of the texts has. */
function constantIn(texts: readonly string[]): string[] {
  const [first = [], ...rest] = texts.map(tokensOf);
  return [...first].filter((token) => rest.every((tokens) => tokens.has(token)));
}

function hasConstantsOf(way: Way, others: readonly Way[]): boolean {
  const own = tokensOf(textOf(way));
  return constantIn(others.map(textOf)).every((token) => own.has(token));
}

function isWordedAlike(a: Way, b: Way): boolean {
  const words = ({ said }: Way): string[] => [...tokensOf(said)].filter((token) => !isNumber(token));
  const [fewer = [], more = []] = [words(a), words(b)].sort((one, other) => one.length - other.length);
  const known = new Set(more);
  return fewer.filter((word) => known.has(word)).length >= ALIKE_FROM * fewer.length;
}

/** Whether `known` has each of `ways`. They may differ only in what is seen to differ among `known` too. */
export function areAmong(ways: readonly Way[], known: readonly Way[]): boolean {
  const exact = new Set(known.map(textOf));
  const isVariant = (way: Way): boolean =>
    exact.size > 1 && hasConstantsOf(way, known) && known.some((one) => isWordedAlike(way, one));
  return ways.every((way) => exact.has(textOf(way)) || isVariant(way));
}

/** For two sides that always fail. A value that was random and is now fixed makes another failure. */
export function areSame(here: readonly Way[], base: readonly Way[]): boolean {
  const exact = new Set(base.map(textOf));
  return here.every((way) => exact.has(textOf(way))) || (varies(here) && areAmong(here, base) && areAmong(base, here));
}

/**
 * Whether a report, whose format may word things differently, tells of one of these failures. With `byValue`, the
 * numbers that never vary among them must agree with it too.
 */
export function mayBeReported(reported: Way, ways: readonly Way[], byValue: boolean): boolean {
  if (/^\(?no message/i.test(reported.said)) return ways.length > 0;
  const alike = ways.filter((way) => isWordedAlike(reported, way) && Boolean(way.outage) === Boolean(reported.outage));
  if (alike.length === 0 || !byValue) return alike.length > 0;
  const given = tokensOf(reported.said);
  const seen = tokensOf(alike.map(textOf).join("\n"));
  const constant = constantIn(alike.map(({ said }) => said)).filter(isNumber);
  return constant.every((token) => given.has(token)) || [...given].filter(isNumber).every((token) => seen.has(token));
}
