// Module hooks that give importers of node:test the lab's stand-in.
const NAMES =
  "test, it, describe, suite, before, after, beforeEach, afterEach, mock, skip, todo, only, snapshot, assert, run";
const STAND_IN = `const api = process.__testloopTests(); export default api; export const { ${NAMES} } = api;`;

export function resolve(specifier, context, next) {
  if (specifier !== "node:test") return next(specifier, context);
  return { url: `data:text/javascript,${encodeURIComponent(STAND_IN)}`, shortCircuit: true };
}
