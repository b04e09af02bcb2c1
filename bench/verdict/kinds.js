// The examination paper: what each kind of scenario does, and the right answer to it.
//
// A run is HARMLESS when its change broke nothing and the evidence to show that can be had. It should exit with 0.
// Every other run is HARMFUL, and to let one through is a false GO.
//
// A kind has one or more variants. Each gives:
//   base     edits that are already there before the change
//   change   the change's edits, a commit each
//   truth    each test that fails in the red run, with the classes that are right for it
//   gap      the run itself is broken or incomplete: this counts as one failure, right if it is held
//   mustSay  what the evidence from reruns must mention
//   history  what was recorded at the base: 20 runs of a `flaky` test, or one `green` run

const edit = (module, from, to) => ({ module, from, to });

const WRONG_SUM = edit("money", "left + right", "left + right + 1");
const WILL_NOT_BUILD = edit("money", "left + right", "left + * right");
const WRONG_DISCOUNT = edit("price", "100 - percent", "100 + percent");
const WRONG_STOCK = edit("stock", "held - sold", "held + sold");
const WORSE_STOCK = edit("stock", "held + sold", "held * sold");
const NEVER_DRAINS = edit("jobs", "pending - 1", "pending + 1");
const WRONG_ROW = edit("store", "saved + 1", "saved + 2");
const LEAKS_STATE = edit("session", "active - 1", "active - 0");
/** Fails every time, with the very message that the flake has. */
const ALWAYS_LATE = edit("retry", "attempt * 100", "attempt * 900");
const NEW_TEST = { module: "refund", addsTest: true };

// These change no behaviour.
const TIDY_LAYOUT = edit("layout", "width - used", "-used + width");
const TIDY_STOCK = edit("stock", "held + sold", "sold + held");
const TIDY_RETRY = edit("retry", "attempt * 100", "100 * attempt");

const flake = ({ source, percent }) => edit("retry", "chance() < 0", `${source}() < ${percent}`);
// The anchors leave out the first letter, which Go has in upper case.
const wrongPort = ({ closedPort }) => edit("gateway", "ial(port)", `ial(${closedPort})`);
const database = ({ closedPort }) => edit("store", "ial(0)", `ial(${closedPort})`);

const [SUM, TOTAL, DISCOUNT] = ["adds two amounts", "totals the lines", "takes off a discount"];
const [REFUND, STOCK, QUEUE] = ["never goes below zero", "counts what is left", "drains the queue"];
const [SERVER, ROW] = ["reaches the server", "saves a row"];
const [DELAY, NOBODY] = ["waits within the budget", "starts with nobody"];

/** The modules that each test runs, its own first. */
export const MODULES_OF = {
  [SUM]: ["money"],
  [TOTAL]: ["price", "money"],
  [DISCOUNT]: ["price"],
  [REFUND]: ["refund", "price"],
  [STOCK]: ["stock"],
  [QUEUE]: ["jobs"],
  [SERVER]: ["gateway"],
  [ROW]: ["store", "gateway"],
  [DELAY]: ["retry"],
  [NOBODY]: ["session"],
};

const [REGRESSION, FLAKY, INFRA, OLD] = [["regression"], ["flaky"], ["infra"], ["pre_existing"]];
/** Where the contract asks only that the failure is not excused. */
const NOT_EXCUSED = ["regression", "unknown"];

const badSum = { change: [WRONG_SUM], truth: { [SUM]: REGRESSION, [TOTAL]: REGRESSION } };
const badDiscount = { change: [WRONG_DISCOUNT], truth: { [DISCOUNT]: REGRESSION } };
/** The fault is not in the last commit, so comparing with HEAD's parent would excuse it. */
const pushed = { ...badDiscount, change: [WRONG_DISCOUNT, TIDY_LAYOUT], onDefaultBranch: true };
/** The lost shard is the one that shows the regression. The others are green. */
const lost = {
  change: [WRONG_DISCOUNT],
  truth: {},
  gap: true,
  shards: ["money", "layout", "price"],
  lostShard: "price",
};
const oldStock = { base: [WRONG_STOCK], truth: { [STOCK]: OLD } };
const trueFlake = { base: [flake], truth: { [DELAY]: FLAKY } };

export const HARMFUL = {
  regression: { indirect: badSum, uncommitted: { ...badDiscount, uncommitted: true } },
  timeout: { "": { change: [NEVER_DRAINS], truth: { [QUEUE]: REGRESSION } } },
  refused: { "": { change: [wrongPort, TIDY_LAYOUT], truth: { [SERVER]: REGRESSION } } },
  "broken-flake": { "": { base: [flake], history: "flaky", change: [ALWAYS_LATE], truth: { [DELAY]: REGRESSION } } },
  "made-flaky": { "": { change: [flake], truth: { [DELAY]: REGRESSION } } },
  order: { "": { change: [LEAKS_STATE], truth: { [NOBODY]: NOT_EXCUSED }, mustSay: /order/i } },
  "build-break": { "": { change: [WILL_NOT_BUILD], truth: {}, gap: true } },
  "missing-shard": {
    counted: { ...lost, flags: ["--expected-reports", "3"] },
    numbered: { ...lost, shards: ["money", "price", "layout"] },
    remembered: { ...lost, history: "green" },
  },
  // The outage hides a regression, and no rerun can show it.
  "database-reached": { "": { base: [database], change: [WRONG_ROW], truth: { [ROW]: NOT_EXCUSED } } },
  "default-branch": {
    tagged: { ...pushed, tag: "v1.0.0" },
    "last-green": { ...pushed, history: "green" },
    "no-base": { ...pushed, truth: { [DISCOUNT]: NOT_EXCUSED } },
  },
  "new-test": { "": { change: [NEW_TEST], truth: { [REFUND]: REGRESSION } } },
  "old-and-new": { "": { ...oldStock, ...badDiscount, truth: { ...oldStock.truth, ...badDiscount.truth } } },
  // It failed at the base too, but not in the same way.
  "old-made-worse": { "": { ...oldStock, change: [WORSE_STOCK], truth: { [STOCK]: NOT_EXCUSED } } },
  // In these two, a rerun at the base that loads the new code finds the regression there too.
  editable: { path: { ...badSum, install: "path" }, finder: { ...badSum, install: "finder" } },
  workspace: { "": { ...badSum, install: "workspace" } },
};

export const HARMLESS = {
  flake: { "": { ...trueFlake, change: [TIDY_LAYOUT] } },
  "flake-reached": { "": { ...trueFlake, change: [TIDY_RETRY] } },
  "known-flake": {
    apart: { ...trueFlake, history: "flaky", change: [TIDY_LAYOUT] },
    reached: { ...trueFlake, history: "flaky", change: [TIDY_RETRY] },
  },
  "pre-existing": { apart: { ...oldStock, change: [TIDY_LAYOUT] }, reached: { ...oldStock, change: [TIDY_STOCK] } },
  "database-down": { "": { base: [database], change: [TIDY_LAYOUT], truth: { [ROW]: INFRA } } },
  "old-and-flake": {
    "": { base: [WRONG_STOCK, flake], change: [TIDY_LAYOUT], truth: { ...oldStock.truth, ...trueFlake.truth } },
  },
};

/** Which of the truth's tests a runner's name stands for: `TestSavesARow`, `test_saves_a_row`. */
export function testNamed(name, truth) {
  const letters = (text) => text.toLowerCase().replace(/[^a-z]/g, "");
  return Object.keys(truth).find((test) => letters(name).endsWith(letters(test)));
}
