import { remember } from "../model/remember.ts";
import { HOUR } from "./timestamp.ts";

/** One zone for each widely used rule. The dates come from the platform's time zone data. */
export const ZONES = [
  "America/New_York",
  "Europe/Berlin",
  "Australia/Sydney",
  "Pacific/Auckland",
  "America/Santiago",
  "America/Asuncion",
  "America/Sao_Paulo",
  "America/Mexico_City",
  "Africa/Cairo",
  "Asia/Jerusalem",
] as const;

const changesByZone = remember((timeZone) => {
  const format = new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset" });
  const offsetAt = (time: number): string | undefined => format.format(time).split(" ").at(-1);
  const between = (from: number, to: number): number[] => {
    if (offsetAt(from) === offsetAt(to)) return [];
    if (to - from <= HOUR) return [to];
    const middle = from + Math.floor((to - from) / HOUR / 2) * HOUR;
    return [...between(from, middle), ...between(middle, to)];
  };
  return remember((year: number) =>
    Array.from({ length: 12 }, (_, month) => between(Date.UTC(year, month), Date.UTC(year, month + 1))).flat(),
  );
});

/** When a zone's clocks changed in a year, to the hour. */
export function clockChanges(zone: string, year: number): readonly number[] {
  return changesByZone(zone)(year);
}
