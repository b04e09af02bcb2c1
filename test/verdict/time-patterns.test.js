import { expect, test } from "vitest";
import { timePatternsOf } from "../../src/verdict/time-patterns.ts";
import { DAY, HOUR, readTimestamp } from "../../src/verdict/timestamp.ts";

let state = 20_250_309;
const random = () => {
  state = (state * 48_271) % 2_147_483_647;
  return state / 2_147_483_647;
};
const below = (limit) => Math.floor(random() * limit);
const list = (length, make) => Array.from({ length }, (_, at) => make(at));
const some = (size, from) =>
  list(from, (at) => [random(), at])
    .sort(([a], [b]) => a - b)
    .slice(0, size)
    .map(([, at]) => at);
const typesOf = (times) => timePatternsOf(times.map((time) => ({ time }))).map(({ type }) => type);
const shareOf = (trials, holds) => list(trials, holds).filter(Boolean).length / trials;
const anyDay = () => Date.UTC(2022, 0) + below(1000) * DAY;

test.each([3, 14, 60, 365, 1500])("random times over %i days show a pattern in at most one test in 50", (days) => {
  for (const size of [3, 4, 5, 7, 12, 40]) {
    const fired = shareOf(1000, () => {
      const start = anyDay();
      return typesOf(list(size, () => start + below(days * DAY))).length > 0;
    });
    expect(fired, `${size} failures`).toBeLessThanOrEqual(0.02);
  }
});

/** The nth Sunday of a month, counted from its end if negative: the laws, not the platform's data. */
function sunday(year, month, nth) {
  const days = list(31, (at) => new Date(Date.UTC(year, month, at + 1)));
  return days
    .filter((day) => day.getUTCMonth() === month && day.getUTCDay() === 0)
    .at(nth)
    .getTime();
}
const RULES = [
  (year) => [sunday(year, 2, 1) + 7 * HOUR, sunday(year, 10, 0) + 6 * HOUR],
  (year) => [sunday(year, 2, -1) + HOUR, sunday(year, 9, -1) + HOUR],
  (year) => [sunday(year, 3, 0) - 8 * HOUR, sunday(year, 9, 0) - 8 * HOUR],
].map((rule) => list(18, (at) => rule(2008 + at)).flat());

/** Each gives a function from an occasion's number to a failure on it. */
const PLANTERS = {
  hourly:
    (start, from = below(DAY)) =>
    (at) =>
      start + at * DAY + from + below(HOUR),
  daily: (start) => (at) => start + at * 7 * DAY + below(DAY),
  monthly:
    (_, day = below(29)) =>
    (at) =>
      Date.UTC(2020, at, day) + below(DAY),
  timezone_shift:
    (_, rule = RULES[below(3)]) =>
    (at) =>
      rule[at] + below(24 * HOUR) - 12 * HOUR,
};

test.each(Object.keys(PLANTERS))("19 in 20 planted %s patterns are found, a stray failure or not", (type) => {
  for (const size of [5, 6, 8, 12]) {
    for (const [spread, strays] of [
      [1, 0],
      [3, 0],
      [2, 1],
    ]) {
      const found = shareOf(100, () => {
        const times = some(size, size * spread).map(PLANTERS[type](anyDay()));
        const [first, last] = [Math.min(...times), Math.max(...times)];
        return typesOf([...times, ...list(strays, () => first + below(last - first))]).includes(type);
      });
      expect(found, `${size} failures, spread ${spread}`).toBeGreaterThanOrEqual(0.95);
    }
  }
});

test("one outage, two bursts of retries and dates with no hour are no pattern", () => {
  const start = Date.UTC(2025, 2, 8);
  expect(typesOf(list(300, (at) => start + (at * HOUR) / 4))).toEqual([]);
  expect(typesOf(list(20, (at) => start + (at % 2) * 7 * DAY + at * 60_000))).toEqual([]);
  expect(timePatternsOf([1, 3, 6, 11, 16, 19].map((day) => ({ time: start + day * DAY, dayOnly: true })))).toEqual([]);
});

test("timestamps are read as programs print them, and nothing else is", () => {
  const same = ["2025-03-09T07:30", "2025-03-09 08:30:00 +0100 CET", "2025-03-09 02:30:00,000-05", "1741505400"];
  for (const text of same) expect(readTimestamp(text)?.time, text).toBe(Date.UTC(2025, 2, 9, 7, 30));
  for (const text of ["", "run 12", "2025-02-30T00:00Z", "2025-03-09T25:00Z", "0001-01-01T00:00:00Z", "03/09/2025"])
    expect(readTimestamp(text), text).toBeUndefined();
});
