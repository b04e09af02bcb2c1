import { remember } from "../model/remember.ts";
import { clockChanges, ZONES } from "./clock-changes.ts";
import { DAY, HOUR } from "./timestamp.ts";

/** A part of the calendar that comes round again: Mondays, month ends. */
export interface Slot {
  /** For people: "on Mondays (UTC)". */
  when: string;
  /** A number for the Monday or month end that a time falls on, and nothing for a time outside the slot. */
  occasionOf(dated: Dated): number | undefined;
  /** The chance that a random time between these two falls in the slot. */
  chance(from: number, to: number): number;
}

/** A time with its place in the calendar, worked out once for all the slots that it is tried against. */
export interface Dated {
  time: number;
  today: CalendarDay;
  /** Today, yesterday and tomorrow. */
  around: readonly CalendarDay[];
}

interface CalendarDay {
  /** Counted from 1970. */
  day: number;
  year: number;
  /** Its number in its month, and that of the month's last day. */
  number: number;
  last: number;
}

const YEAR = 365.25 * DAY;
const DAYS_A_MONTH = 365.25 / 12;
/** Sums with "tomorrow" and "yesterday" go wrong a day either side, and a rule's zones change hours apart. */
const NEAR_CHANGE = 36 * HOUR;

export const dayOf = (time: number): number => Math.floor(time / DAY);

const dateOf = remember((day: number): CalendarDay => {
  const date = new Date(day * DAY);
  const [year, month] = [date.getUTCFullYear(), date.getUTCMonth()];
  return { day, year, number: date.getUTCDate(), last: new Date(Date.UTC(year, month + 1, 0)).getUTCDate() };
});

export function dated(time: number): Dated {
  const today = dateOf(dayOf(time));
  return { time, today, around: [today, dateOf(today.day - 1), dateOf(today.day + 1)] };
}

/** From the weekday of 1 January 1970. */
export const WEEKDAYS: readonly Slot[] = ["Thurs", "Fri", "Satur", "Sun", "Mon", "Tues", "Wednes"].map((name, at) => ({
  when: `on ${name}days (UTC)`,
  occasionOf: ({ today: { day } }) => (day % 7 === at ? day : undefined),
  chance: () => 1 / 7,
}));

/** Each day of the month, alone and with its neighbours. A month that is too short for a day has it on its last. */
export const MONTH_DAYS: readonly Slot[] = [false, true].flatMap((loosely) =>
  Array.from({ length: 31 }, (_, at) => monthDay(at + 1, loosely)),
);

function monthDay(wanted: number, loosely: boolean): Slot {
  const isWanted = ({ number, last }: CalendarDay): boolean => number === Math.min(wanted, last);
  const name = wanted === 31 ? "the last day" : `day ${wanted}`;
  return {
    when: `${loosely ? "within a day of" : "on"} ${name} of the month (UTC)`,
    occasionOf: loosely
      ? ({ around }) => around.find(isWanted)?.day
      : ({ today }) => (isWanted(today) ? today.day : undefined),
    chance: () => (loosely ? 3 : 1) / DAYS_A_MONTH,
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
    occasionOf: ({ time, today }) => changesIn(today.year).find((change) => Math.abs(time - change) <= NEAR_CHANGE),
    // A history of one spring holds more than its share of changes.
    chance(from, to) {
      const years = Array.from({ length: yearOf(to) - yearOf(from) + 1 }, (_, at) => yearOf(from) + at);
      const [start, end] = [from - NEAR_CHANGE, to + NEAR_CHANGE];
      const within = years.flatMap(changesIn).filter((change) => change >= start && change <= end);
      return 2 * NEAR_CHANGE * Math.max(within.length / (end - start), (2 * zones.length) / YEAR);
    },
  };
}
