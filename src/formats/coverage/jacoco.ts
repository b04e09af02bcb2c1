import type { FileCoverage } from "../../model/coverage.ts";
import type { Format } from "../../model/format.ts";
import { rootOf } from "../xml.ts";
import { countOf, readXmlCoverage, type XmlCoverage } from "./xml-report.ts";

export const jacoco: Format<FileCoverage> = {
  id: "jacoco",
  sniff: (head) => rootOf(head) === "report",
  open: async (emit) => readXmlCoverage(dialect(), emit),
};

function dialect(): XmlCoverage {
  let folder = "";
  return {
    title: "JaCoCo",
    fileElement: "sourcefile",
    pathOf(tag) {
      if (tag.name === "package") folder = tag.get("name") ?? "";
      return tag.name === "sourcefile" ? [folder, tag.get("name")].filter(Boolean).join("/") : undefined;
    },
    readLine(tag, record, number) {
      // JaCoCo counts a line's instructions that ran, and not how often they did.
      record.line(number("nr"), Math.min(1, countOf(tag, "ci")));
      record.branches(number("nr"), countOf(tag, "cb"), countOf(tag, "mb"));
    },
  };
}
