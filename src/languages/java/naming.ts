import { posix } from "node:path";
import { forwardSlashes } from "../../model/text.ts";

const JVM_SOURCE = /\.(?:java|kt|groovy|scala)$/;
const TEST_SET = /(?:^|\/)src\/(?:it|test\w*|\w+Test)\//;
const TEST_MARK = /^Test(?=[A-Z])|(?:(?:Generated|Unit|Integration)?Tests?|TestCase|(?<=[a-z\d])IT|ITCase)$/;

export function className(path: string): string {
  return posix.basename(forwardSlashes(path)).replace(JVM_SOURCE, "");
}

/** Gradle's `testFixtures` holds helpers, whatever they are called. */
export function isNamedAsTest(path: string): boolean {
  if (/(?:^|\/)src\/testFixtures\/(?:java|kotlin|groovy|scala)\//.test(forwardSlashes(path))) return false;
  return JVM_SOURCE.test(path) && TEST_MARK.test(className(path));
}

export function isTestFile(path: string): boolean {
  const plain = forwardSlashes(path);
  if (!JVM_SOURCE.test(plain) || /(?:^|\/)src\/main\//.test(plain)) return false;
  return TEST_SET.test(plain) || /^tests?\//.test(plain) || isNamedAsTest(plain);
}

/** The folders of a file's package, where its path shows the source set. */
function packageFolders(path: string): string | undefined {
  return /(?:^|\/)src\/\w+\/(?:java|kotlin|groovy|scala)\/(.*?)[^/]*$/.exec(path)?.[1];
}

export function isTestOf(test: string, source: string): boolean {
  if (!JVM_SOURCE.test(source) || !isTestFile(test) || !isNamedAsTest(test)) return false;
  if (className(test).replace(TEST_MARK, "") !== className(source)) return false;
  // A class of the same name in an unrelated package is another class.
  const [ours, theirs] = [packageFolders(test), packageFolders(source)];
  return ours === undefined || theirs === undefined || ours.startsWith(theirs) || theirs.startsWith(ours);
}

/** By Failsafe's names, or by a source set other than `test`. Such tests run only when they are asked for. */
export function isIntegrationTest(path: string): boolean {
  return /[a-z\d]IT(?:Case)?$/.test(className(path)) || /(?:^|\/)src\/(?:it|\w+Test)\//.test(path);
}
