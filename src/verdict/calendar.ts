import { clockChanges, ZONES } from "./clock-changes.ts";
import { remember } from "./remember.ts";
import { DAY, HOUR } from "./timestamp.ts";

/** A part of the calendar that comes round again: Mondays, month ends. */
export interface Slot {
  /** For people: "on Mondays (UTC)". */
  when: string;
  /** A number for the Monday or month end that a time falls on, and nothing for a time outside the slot. */
  occasionOf(time: number): number | undefined;
  /** The chance that a random time between these two falls in the slot. */
  chance(from: number, to: number): number;
}

const YEAR = 365.25 * DAY;
const DAYS_A_MONTH = 365.25 / 12;
/** Sums with "tomorrow" and "yesterday" go wrong a day either side, and a rule's zones change hours apart. */
const NEAR_CHANGE = 36 * HOUR;

export const dayOf = (time: number): number => Math.floor(time / DAY);

const dateOf = remember((day: number) => {
  const date = new Date(day * DAY);
  const [year, month] = [date.getUTCFullYear(), date.getUTCMonth()];
  return { year, number: date.getUTCDate(), last: new Date(Date.UTC(year, month + 1, 0)).getUTCDate() };
});

/** From the weekday of 1 January 1970. */
export const WEEKDAYS: readonly Slot[] = ["Thurs", "Fri", "Satur", "Sun", "Mon", "Tues", "Wednes"].map((name, at) => ({
  when: `on ${name}days (UTC)`,
  occasionOf: (time) => (dayOf(time) % 7 === at ? dayOf(time) : undefined),
  chance: () => 1 / 7,
}));

/** Each day of the month, alone and with its neighbours. A month that is too short for a day has it on its last. */
export const MONTH_DAYS: readonly Slot[] = [[0], [0, -1, 1]].flatMap((shifts) =>
  Array.from({ length: 31 }, (_, at) => monthDay(at + 1, shifts)),
);

function monthDay(wanted: number, shifts: readonly number[]): Slot {
  const isWanted = (day: number): boolean => {
    const { number, last } = dateOf(day);
    return number === Math.min(wanted, last);
  };
  const name = wanted === 31 ? "the last day" : `day ${wanted}`;
  return {
    when: `${shifts.length > 1 ? "within a day of" : "on"} ${name} of the month (UTC)`,
    occasionOf(time) {
      const shift = shifts.find((one) => isWanted(dayOf(time) + one));
      return shift === undefined ? undefined : dayOf(time) + shift;
    },
    chance: () => shifts.length / DAYS_A_MONTH,
  };
}

export const CLOCK_CHANGES: readonly Slot[] = [
  ...ZONES.map((zone) => nearChanges(zone, [zone])),
  nearChanges("America, Europe or Australia", ZONES.slice(0, 3)),
];

function nearChanges(place: string, zones: readonly string[]): Slot {
  const changesIn = remember((year: number) => zones.flatMap((zone) => clockChanges(zone, year)));
  const yearOf = (time: number): number => dateOf(dayOf(time)).year;
  return {
    when: `around the clock changes of ${place}`,
    occasionOf: (time) => changesIn(yearOf(time)).find((change) => Math.abs(time - change) <= NEAR_CHANGE),
    // A history of one spring holds more than its share of changes.
    chance(from, to) {
      const years = Array.from({ length: yearOf(to) - yearOf(from) + 1 }, (_, at) => yearOf(from) + at);
      const [start, end] = [from - NEAR_CHANGE, to + NEAR_CHANGE];
      const within = years.flatMap(changesIn).filter((change) => change >= start && change <= end);
      return 2 * NEAR_CHANGE * Math.max(within.length / (end - start), (2 * zones.length) / YEAR);
    },
  };
}
