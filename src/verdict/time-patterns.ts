import { CLOCK_CHANGES, type Dated, dated, dayOf, MONTH_DAYS, type Slot, WEEKDAYS } from "./calendar.ts";
import { chanceOfAtLeast } from "./significance.ts";
import { DAY, HOUR, type Moment } from "./timestamp.ts";

export type PatternType = "hourly" | "daily" | "monthly" | "timezone_shift";

export interface TimePattern {
  type: PatternType;
  /** For people: "on Mondays (UTC)". */
  when: string;
  /** At most this share of tests that fail at random times show so strong a pattern, of any type. */
  chance: number;
  /** The failures that fit it, earliest first. */
  times: number[];
  fits(time: number): boolean;
}

type Candidate = Omit<TimePattern, "times">;

const SIGNIFICANT = 0.02;
const TYPES_TRIED = 4;
const FEWEST_OCCASIONS = 3;

/** The patterns in one test's failures that chance does not explain, strongest first. docs/triage.md has the rule. */
export function timePatternsOf(moments: readonly Moment[]): TimePattern[] {
  if (moments.length < FEWEST_OCCASIONS) return [];
  const sorted = moments.toSorted((a, b) => a.time - b.time);
  const times = sorted.map(({ time }) => time);
  const starts = burstStarts(times);
  // One Monday counts once, however often the test failed on it.
  const days = starts.filter((time, at) => at === 0 || dayOf(time) !== dayOf(starts[at - 1] ?? 0)).map(dated);
  const found = [
    ...bestHour(burstStarts(sorted.filter(({ dayOnly }) => !dayOnly).map(({ time }) => time))),
    ...bestSlot("daily", WEEKDAYS, days),
    ...bestSlot("monthly", MONTH_DAYS, days),
    ...bestSlot("timezone_shift", CLOCK_CHANGES, days),
  ]
    .map((one) => ({ ...one, chance: one.chance * TYPES_TRIED }))
    .filter(({ chance }) => chance <= SIGNIFICANT)
    .map((one) => ({ ...one, times: times.filter(one.fits) }));
  // Clocks change on one weekday and at one hour, which are then no patterns of their own.
  const shift = found.find(({ type }) => type === "timezone_shift");
  return found
    .filter((one) => one === shift || one.times.length > (shift?.times.length ?? 0))
    .sort((a, b) => a.chance - b.chance);
}

/** Failures that follow each other within an hour are one event: retries, or one outage. */
function burstStarts(times: readonly number[]): number[] {
  return times.filter((time, at) => at === 0 || time - (times[at - 1] ?? 0) > HOUR);
}

/** Tests run in working hours, so with enough failures some hour is always significant. A pattern holds the most. */
function holdsMost(hits: number, trials: number): boolean {
  return hits >= FEWEST_OCCASIONS && hits * 2 >= trials;
}

/** The fullest 60 minutes of the day. Each event is tried as their start, so it is no evidence for them itself. */
function bestHour(starts: readonly number[]): Candidate[] {
  const clocks = starts.map((time) => time % DAY).sort((a, b) => a - b);
  const twice = [...clocks, ...clocks.map((clock) => clock + DAY)];
  let best = { hits: 0, first: 0, last: 0 };
  let end = 0;
  for (const [at, first] of clocks.entries()) {
    while ((twice[end] ?? Number.POSITIVE_INFINITY) <= first + HOUR) end++;
    if (end - at > best.hits) best = { hits: end - at, first, last: twice[end - 1] ?? first };
  }
  if (!holdsMost(best.hits, clocks.length)) return [];
  const withinOneHour = Math.floor(best.first / HOUR) === Math.floor(best.last / HOUR);
  const from = withinOneHour ? best.first - (best.first % HOUR) : (best.first + best.last - HOUR) / 2;
  const clock = (time: number): string => new Date(time).toISOString().slice(11, 16);
  return [
    {
      type: "hourly",
      when: `between ${clock(from)} and ${clock(from + HOUR)} UTC`,
      chance: clocks.length * chanceOfAtLeast(best.hits - 1, clocks.length - 1, HOUR / DAY),
      fits: (time) => (time - from) % DAY <= HOUR,
    },
  ];
}

/** The slot that chance explains least. */
function bestSlot(type: PatternType, slots: readonly Slot[], days: readonly Dated[]): Candidate[] {
  const candidates = slots
    .filter((slot) => holdsHalf(slot, days))
    .flatMap(({ when, occasionOf, chance }): Candidate[] => {
      const inside = days.map(occasionOf).filter((occasion) => occasion !== undefined);
      const hits = new Set(inside).size;
      const trials = hits + days.length - inside.length;
      if (!holdsMost(hits, trials)) return [];
      const alone = chanceOfAtLeast(hits, trials, chance(days[0]?.time ?? 0, days.at(-1)?.time ?? 0));
      return [{ type, when, chance: alone * slots.length, fits: (time) => occasionOf(dated(time)) !== undefined }];
    });
  return candidates.sort((a, b) => a.chance - b.chance).slice(0, 1);
}

/** Rules out nearly every slot, after half of the days. */
function holdsHalf({ occasionOf }: Slot, days: readonly Dated[]): boolean {
  let outside = 0;
  for (const day of days) if (occasionOf(day) === undefined && ++outside * 2 > days.length) return false;
  return true;
}
