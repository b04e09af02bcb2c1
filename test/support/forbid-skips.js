/** A Vitest reporter that fails the run if any test was skipped or left as a todo. */
export default class ForbidSkips {
  onTestRunEnd(modules) {
    const skipped = modules.flatMap((module) => [...module.children.allTests("skipped")]);
    for (const test of skipped) process.stderr.write(`Skipped, which TESTLOOP_NO_SKIPS forbids: ${test.fullName}\n`);
    if (skipped.length > 0) process.exitCode = 1;
  }
}
