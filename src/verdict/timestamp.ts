export const HOUR = 3_600_000;
export const DAY = 24 * HOUR;

export interface Moment {
  /** Milliseconds since 1970, UTC. */
  time: number;
  /** Only the day is known, so it says nothing of the hour. */
  dayOnly?: boolean;
}

/** ISO 8601, and its near kin that Git, Go, Python and SQL print. */
const ISO =
  /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d)?)([.,]\d{1,9})? ?(?:Z|UTC|GMT|([+-]\d\d)(?::?(\d\d))?(?: [A-Z]{3,5})?)?)?$/i;
/** As `toISOString` writes it, which `Date.parse` reads as it stands. */
const PLAIN_UTC = /^2\d{3}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d{3})?Z$/;
const HTTP_DATE = /^(?:[A-Z][a-z]{2}, )?\d\d? [A-Z][a-z]{2} \d{4} \d\d:\d\d:\d\d (?:GMT|UTC|[+-]\d{4})$/;
const LATEST = Date.UTC(2200, 0);

/** A time with no offset is UTC. `Date.parse` alone would take it as local, and would read "run 12" as a date. */
export function readTimestamp(text: string): Moment | undefined {
  const moment = parse(text.trim());
  // Year 1 and 1970-01-01 are what programs write for a time that was never set.
  return moment && moment.time > 0 && moment.time < LATEST ? moment : undefined;
}

function parse(text: string): Moment | undefined {
  const time = PLAIN_UTC.test(text) ? Date.parse(text) : undefined;
  // `Date.parse` takes 31 April for 1 May.
  if (time && new Date(time).getUTCDate() === Number(text.slice(8, 10))) return { time };
  if (/^\d{10}(?:\d{3})?$/.test(text)) return { time: Number(text.padEnd(13, "0")) };
  if (HTTP_DATE.test(text)) return { time: Date.parse(text) };
  const [, day, clock, fraction = "", hours = "+00", minutes = "00"] = ISO.exec(text) ?? [];
  if (!day || new Date(day).getUTCDate() !== Number(day.slice(8))) return undefined;
  if (!clock) return { time: Date.parse(day), dayOnly: true };
  return { time: Date.parse(`${day}T${clock}${fraction.replace(",", ".")}${hours}:${minutes}`) };
}
