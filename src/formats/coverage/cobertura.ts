import type { FileCoverage } from "../../model/coverage.ts";
import type { Format } from "../../model/format.ts";
import { rootOf } from "../xml.ts";
import { readXmlCoverage, type XmlCoverage } from "./xml-report.ts";

const DIALECT: XmlCoverage = {
  title: "Cobertura",
  fileElement: "class",
  pathOf: (tag) => tag.get("filename"),
  readLine(tag, record, number) {
    record.line(number("number"), number("hits"));
    const [, taken, all] = /\((\d{1,9}) ?\/ ?(\d{1,9})\)/.exec(tag.get("condition-coverage") ?? "") ?? [];
    if (all) record.branches(number("number"), Number(taken), Number(all) - Number(taken));
  },
};

export const cobertura: Format<FileCoverage> = {
  id: "cobertura",
  sniff: (head) => rootOf(head) === "coverage" && /<(?:packages|sources)\b|\sline-rate=/.test(head),
  open: async (emit) => readXmlCoverage(DIALECT, emit),
};
