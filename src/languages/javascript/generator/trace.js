// Appended to a traced source file. Declarations are hoisted, so they work even while modules load in a cycle.

function __tl_run(point) {
  __tl_run.seen = __tl_run.seen || new Set();
  if (__tl_run.seen.has(point)) return;
  __tl_run.seen.add(point);
  const files = process.getBuiltinModule?.("node:fs") ?? (typeof require === "function" ? require("node:fs") : __tl_fs);
  files.appendFileSync("HITS_FILE", `${point}\n`);
}

function __tl_test(point, value) {
  __tl_run(value ? point : point + 1);
  return value;
}

function __tl_isSet(point, value) {
  __tl_run(value === undefined || value === null ? point + 1 : point);
  return value;
}
