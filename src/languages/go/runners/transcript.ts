import { keep } from "../../../model/kept-lines.ts";
import { LineSplitter } from "../../../model/lines.ts";
import { eventOf, MARKER } from "../formats/json.ts";

/** Turns go test's events back into what it would print: everything with `verbose`, else what failed. */
export function transcript(verbose: boolean): (chunk: string) => string {
  const lines = new LineSplitter();
  const held = new Map<string, Map<string, string[]>>();
  const shown = (line: string): string => {
    const event = eventOf(line);
    if (!event) return `${line}\n`;
    const { Action: action, Package: name = "", Test: test, Output: output = "" } = event;
    if (verbose) return output;
    const tests = held.get(name) ?? new Map<string, string[]>();
    held.set(name, tests);
    if (!test) {
      // What is still held when a package fails belongs to the tests that never ended.
      const rest = output.startsWith("FAIL\t") && held.delete(name) ? [...tests.values()].flat().join("") : "";
      return output === "PASS\n" ? "" : rest + output;
    }
    const said = tests.get(test) ?? [];
    tests.set(test, said);
    if (output && !MARKER.test(output)) keep(said, output);
    if (action === "pass" || action === "skip" || action === "fail") tests.delete(test);
    return action === "fail" ? `--- FAIL: ${test}\n${said.join("")}` : "";
  };
  return (chunk) => lines.split(chunk).map(shown).join("");
}
