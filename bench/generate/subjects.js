import { existsSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

const MODULE_OF = { js: "javascript", ts: "javascript" };
const here = (path) => fileURLToPath(new URL(path, import.meta.url));

export const SUBJECTS = here("../../../shared/benchmarks/subjects.tsv");

export const folderNameOf = ({ language, name }) => `${language}-${name.replace(/\W/g, "-")}`;

/** The libraries of a tab-separated file, narrowed by the command line's flags. */
export function readSubjects(flags) {
  const [, ...rows] = readFileSync(flags.subjects, "utf8").trim().split(/\r?\n/);
  const wanted = flags.language?.split(",");
  return rows
    .map((row) => row.split("\t"))
    .map(([language, name, version, files]) => ({
      language,
      ecosystem: MODULE_OF[language] ?? language,
      name,
      version,
      files: files.split(",").filter((file) => new RegExp(flags.files).test(file)),
    }))
    .filter(({ ecosystem, files }) => files.length > 0 && existsSync(here(`${ecosystem}.js`)))
    .filter(({ language, ecosystem }) => !wanted || wanted.includes(language) || wanted.includes(ecosystem))
    .filter(({ language, name }) => new RegExp(flags.only).test(`${language} ${name}`));
}
