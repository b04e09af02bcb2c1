/** What the generator tells the probe, in a JSON file. */
export interface Manifest {
  /** The instrumented code. It exports `modules`: the source file's exports, then those of its helpers' files. */
  bundle: string;
  /** `esm` only where top-level await leaves no choice. Such a bundle cannot be loaded afresh. */
  format: "cjs" | "esm";
  /** Whether calls may leave something behind in the module, so that it is worth loading afresh. */
  keepsState: boolean;
  source: string;
  /** Names of fields that the source declares private or protected. */
  hiddenFields: string[];
  targets: { returnsValue: boolean; hidden: boolean }[];
  /** Classes of other files that arguments need. */
  helpers: { module: number; className: string; target: number }[];
  /** The source reads dates in local time, so tests spell them that way. */
  localDates: boolean;
  allowEffectsOnLoad: boolean;
}

/** The global that instrumented code reports to. */
export const RUNTIME = "__tl";

/** Instrumented functions and classes carry their target's index in their text. The lowest is the outermost. */
export function targetIn(text: string): number | undefined {
  const marks = [...text.matchAll(/__tl(?:\.enter\(|Class)(\d+(?:e\d+)?)/g)].map((match) => Number(match[1]));
  return marks.length > 0 ? Math.min(...marks) : undefined;
}
