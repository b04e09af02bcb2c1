import { type AssertionResult, attemptOf } from "./jest-results.ts";
import { jsonDocument } from "./json-document.ts";

interface Report {
  success?: boolean;
  wasInterrupted?: boolean;
  numRuntimeErrorTestSuites?: number;
  numFailedTests?: number;
}

interface TestFile {
  name: string;
  status?: string;
  message?: string;
  assertionResults: AssertionResult[];
}

const KEY = '"(?:num(?:Total|Failed|Passed)Test(?:Suite)?s|testResults)": ?[\\d[]';
const DID_NOT_RUN = "● Test suite failed to run";

/** Jest's `--json`, and Vitest's `json` reporter, which copies it. */
export const jestJson = jsonDocument<TestFile, Report>({
  framework: "jest",
  start: new RegExp(`^\\s{1,8}${KEY}|\\{ ?${KEY}|^\\{(?=.*"assertionResults":)`),
  proof: /"num\w+TestSuites"|"assertionResults"/,
  lists: ["testResults", "coverageMap"],
  read(emit) {
    let hasFiles = false;
    let explained = false;
    return {
      item(_list, { name, status, message = "", assertionResults }) {
        const attempts = assertionResults.map((result) => attemptOf(result, name));
        for (const attempt of attempts) emit({ type: "attempt", attempt });
        const hasFailure = attempts.some(({ outcome }) => outcome === "failed");
        if (status === "failed" && (!hasFailure || message.includes(DID_NOT_RUN))) {
          emit({ type: "error", problem: { message: message.split(DID_NOT_RUN).at(-1) ?? "", file: name } });
        }
        hasFiles = true;
        explained ||= hasFailure || status === "failed";
      },
      end(report) {
        const isRed = (report.success === false && hasFiles) || (report.numFailedTests ?? 0) > 0;
        if (report.wasInterrupted || (isRed && !explained)) {
          const cause = report.wasInterrupted ? "was interrupted" : "failed outside its tests, and does not say why";
          emit({ type: "error", problem: { message: `The report says that the run ${cause}.` } });
        }
        const isVitest =
          Object.keys(report)[0] === "numTotalTestSuites" && report.numRuntimeErrorTestSuites === undefined;
        emit({ type: "end", framework: isVitest ? "vitest" : "jest" });
      },
    };
  },
});
