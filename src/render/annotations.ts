import { clip } from "../model/text.ts";
import { oneLine } from "./printable.ts";

export interface Annotation {
  level: "error" | "warning" | "notice";
  title: string;
  message: string;
  /** From the top of the repository. */
  file?: string;
  line?: number;
}

/** GitHub shows no more of each level for one step. */
const MOST_OF_A_LEVEL = 10;

const escaped = (text: string, special: RegExp): string => text.replace(special, encodeURIComponent);

/** GitHub's workflow commands, each on one line whatever a test is called. */
export function annotationLines(annotations: readonly Annotation[]): string[] {
  return (["error", "warning", "notice"] as const)
    .flatMap((level) => annotations.filter((one) => one.level === level).slice(0, MOST_OF_A_LEVEL))
    .map(({ level, title, message, file, line }) => {
      const place = file && !file.startsWith("..") ? { file, ...(line ? { line: String(line) } : {}) } : {};
      const properties = Object.entries({ ...place, title: clip(title, 200) }).map(
        ([name, value]) => `${name}=${escaped(oneLine(value), /[%:,]/g)}`,
      );
      const text = clip(message, 1000).split("\n").map(oneLine).join("\n");
      return `::${level} ${properties.join(",")}::${escaped(text, /[%\n]/g)}`;
    });
}
