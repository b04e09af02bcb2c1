import type { FailureReading, Frame } from "../../model/failure.ts";
import { comparedValues } from "./compared.ts";

/** A Kotlin method's name may hold spaces and brackets, and a frame may start with its loader and module. */
const FRAME =
  /^\s*at (?:[\w.@$-]*\/+){0,2}([\w$.]+)\.[^.].*\(([\w$-]+\.(?:java|kt|groovy|scala)):(\d+)\)(?: ~?\[.*\])?$/;
const STACK_LINE =
  /^\s*(?:at \S.*\((?:Native Method|Unknown Source|[\w$-]+\.\w+(?::\d+)?)\)|\.\.\. \d+ (?:more|common))/;
/** All that Gradle shows of a failure, unless told otherwise. */
const SHORT_FRAME = /^\s*(?:Caused by: )?[\w$.]+ at ([\w$-]+\.(?:java|kt|groovy|scala)):(\d+)$/;
/** As javac, Maven and kotlinc name the place of code that does not compile. */
const COMPILE_PLACE =
  /^(?:\[ERROR\] |e: )?(?:file:\/\/)?((?:\/?[A-Za-z]:)?[^:]+\.(?:java|kt))(?::\[|: \(|:)(\d+)(?:(?:, ?|:)(\d+))?[\]):\s]/;
const RUNTIME =
  "java javax jakarta jdk sun com.sun kotlin kotlinx scala groovy org.codehaus.groovy org.apache.groovy android androidx";
const TEST_TOOLS = `junit org.junit org.opentest4j org.testng org.hamcrest org.assertj org.mockito org.easymock
  org.spockframework spock io.kotest io.mockk com.google.common org.awaitility net.bytebuddy net.jqwik org.gradle
  worker.org.gradle org.apache.maven.surefire org.robolectric io.restassured io.cucumber org.testcontainers`;
const COMMON_LIBRARIES = `org.springframework org.hibernate com.fasterxml com.google.gson org.apache.commons org.apache.http
  org.apache.catalina org.slf4j ch.qos.logback io.netty reactor okhttp3 org.postgresql com.mysql org.h2 com.zaxxer`;
const packages = (...lists: string[]): RegExp =>
  new RegExp(`^(?:${lists.join(" ").replaceAll(".", "\\.").replace(/\s+/g, "|")})\\.`);
const LIBRARY = packages(RUNTIME, TEST_TOOLS, COMMON_LIBRARIES);
const TEST_CLASS = /[a-z\d](?:Tests?|IT)(?:\$|$)/;
const HARNESS = /^(?:junit|org\.junit|org\.gradle|org\.apache\.maven\.surefire)\./;
const DOMAIN = /^(?:com|org|net|io)\./;
const SHARED_DOMAIN = /^\w+\.(?:github|gitlab|apache|google|eclipse)\./;
const MAX_PLACE_LENGTH = 1000;
const MAX_BRIEF_FRAMES = 5;

interface Line {
  text: string;
  /** Its match of `FRAME`. */
  call: RegExpExecArray | null;
}

/** Reads a stack trace of the JVM or a compiler's error. A frame's file is named from its package's folder. */
export function readFailure(text: string): FailureReading {
  if (!/\.(?:java|kt|groovy|scala)\b|^(?:java|org|junit)\.|> but was: ?</m.test(text)) return { frames: [] };
  const lines = Array.from(text.split("\n"), lineOf);
  const isOwn = ownPackages(Array.from(lines, ({ call }) => call?.[1] ?? ""));
  const { traces, said, brief } = sortLines(lines, isOwn);
  // The last cause is where the trouble began.
  return { frames: traces.reverse().flat(), brief: brief.join("\n").trim(), ...comparedValues(said) };
}

function lineOf(raw: string): Line {
  const text = raw.trimEnd();
  return { text, call: text.length > MAX_PLACE_LENGTH ? null : FRAME.exec(text) };
}

/** Each cause's frames, the lines that are no frames, and those with the first of the user's frames among them. */
function sortLines(
  lines: readonly Line[],
  isOwn: (owner: string) => boolean,
): { traces: Frame[][]; said: string[]; brief: string[] } {
  const traces: Frame[][] = [[]];
  const said: string[] = [];
  const brief: string[] = [];
  let shown = 0;
  for (const { text, call } of lines) {
    if (/^\s*Caused by: /.test(text)) [shown] = [0, traces.push([])];
    const frame = call ? frameOfCall(call, isOwn) : frameOf(text);
    if (frame) traces.at(-1)?.push(frame);
    if (text.length > MAX_PLACE_LENGTH || !STACK_LINE.test(text)) {
      said.push(text);
      brief.push(text);
    } else if (frame && !frame.library && shown++ < MAX_BRIEF_FRAMES) brief.push(`    ${text.trim()}`);
  }
  return { traces, said, brief };
}

/** A test's frame shows whose code is the user's: all under the same domain, even where that is a known library's. */
function ownPackages(owners: readonly string[]): (owner: string) => boolean {
  const tests = [...new Set(owners)].filter((owner) => TEST_CLASS.test(owner) && !HARNESS.test(owner));
  const depthOf = (test: string): number => (LIBRARY.test(test) ? 4 : SHARED_DOMAIN.test(test) ? 3 : 2);
  const own = tests.slice(0, 20).map((test) => `${test.split(".").slice(0, -1).slice(0, depthOf(test)).join(".")}.`);
  const hasDomain = own.some((prefix) => DOMAIN.test(prefix));
  return (owner) =>
    own.some((prefix) => owner.startsWith(prefix)) || !(LIBRARY.test(owner) || (hasDomain && DOMAIN.test(owner)));
}

function frameOfCall(call: RegExpExecArray, isOwn: (owner: string) => boolean): Frame {
  const owner = call[1] ?? "";
  const folder = owner.slice(0, owner.lastIndexOf(".") + 1).replaceAll(".", "/");
  return { file: folder + call[2], line: Number(call[3]), library: !isOwn(owner) };
}

function frameOf(line: string): Frame | undefined {
  if (line.length > MAX_PLACE_LENGTH) return undefined;
  const [, file, number, column] = SHORT_FRAME.exec(line) ?? COMPILE_PLACE.exec(line.trim()) ?? [];
  if (file === undefined || /^\s*at /.test(line)) return undefined;
  const path = file.replace(/^\/(?=[A-Za-z]:)/, "");
  return { file: path, line: Number(number), column: column ? Number(column) : undefined, library: false };
}
