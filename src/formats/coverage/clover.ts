import type { FileCoverage } from "../../model/coverage.ts";
import type { Format } from "../../model/format.ts";
import { rootOf } from "../xml.ts";
import { countOf, readXmlCoverage, type XmlCoverage } from "./xml-report.ts";

export const clover: Format<FileCoverage> = {
  id: "clover",
  sniff: (head) => rootOf(head) === "coverage" && /<project\b/.test(head),
  open: async (emit) => readXmlCoverage(dialect(), emit),
};

function dialect(): XmlCoverage {
  let isIstanbul = false;
  let inTests = false;
  return {
    title: "Clover",
    fileElement: "file",
    pathOf(tag) {
      if (tag.name === "coverage") isIstanbul = tag.get("clover") === "3.2.0";
      if (tag.name.endsWith("project")) inTests = tag.name === "testproject";
      return tag.name === "file" && !inTests ? tag.get("path") || tag.get("name") : undefined;
    },
    readLine(tag, record, number) {
      const line = number("num");
      const type = tag.get("type");
      if (type === "method") {
        record.functions.push({
          name: tag.get("name") ?? tag.get("signature") ?? "",
          line,
          hits: countOf(tag, "count"),
        });
      } else if (type !== "cond") record.line(line, number("count"));
      else {
        const [yes, no] = [countOf(tag, "truecount"), countOf(tag, "falsecount")];
        const taken = Number(yes > 0) + Number(no > 0);
        record.line(line, tag.get("count") === undefined ? yes + no : number("count"));
        // Istanbul puts the numbers of taken and missed arms where Clover puts each arm's hits.
        if (isIstanbul) record.branches(line, yes, no);
        else record.branches(line, taken, 2 - taken);
      }
    },
  };
}
