import { closeSync, openSync, writeSync } from "node:fs";

function write(path, head, amount, piece, tail = "") {
  const file = openSync(path, "w");
  writeSync(file, head);
  for (let at = 0; at < amount; at++) writeSync(file, piece(at));
  writeSync(file, tail);
  closeSync(file);
}

const times = (amount, line) => Array.from({ length: amount }, (_, at) => line(at)).join("");

/** 200,000 tests at scale 1, in suites of 100. One in 200 fails. */
export function writeJunit(path, scale) {
  const frames = times(8, (at) => `\n\tat org.junit.platform.engine.Step${at}.run(Step${at}.java:${40 + at})`);
  const suite = (at) => {
    const name = `com.example.orders.Order${at}Test`;
    const failure = `<failure message="wrong total">java.lang.AssertionError: expected:&lt;3&gt; but was:&lt;4&gt;\n\tat ${name}.totals(Order${at}Test.java:31)${frames}</failure>`;
    const test = (n) => {
      const start = `    <testcase classname="${name}" name="totalsAnOrderOfKind${n}" time="0.0${n}"`;
      return n === 7 && at % 2 === 0 ? `${start}>${failure}</testcase>\n` : `${start}/>\n`;
    };
    const header = `name="${name}" tests="100" failures="${1 - (at % 2)}" errors="0" skipped="0" time="1.5"`;
    return `  <testsuite ${header}>\n${times(100, test)}  </testsuite>\n`;
  };
  write(path, '<?xml version="1.0" encoding="UTF-8"?>\n<testsuites>\n', 2000 * scale, suite, "</testsuites>\n");
}

/** 50 MB at scale 1: files of 300 lines, 20 functions and 60 branches. */
export function writeLcov(path, scale) {
  const body = [
    times(20, (at) => `FN:${at * 15 + 1},handleOrder${at}\n`),
    times(20, (at) => `FNDA:${at % 7},handleOrder${at}\n`),
    times(300, (at) => `DA:${at + 1},${at % 5 === 0 ? 0 : at % 97}\n`),
    times(60, (at) => `BRDA:${(at >> 1) * 10 + 1},${at >> 1},${at % 2},${at % 3}\n`),
  ].join("");
  const record = (at) => `TN:\nSF:src/module${at % 100}/file${at}.js\n${body}LF:300\nLH:237\nend_of_record\n`;
  write(path, "", Math.ceil((50e6 * scale) / record(1000).length), record);
}
