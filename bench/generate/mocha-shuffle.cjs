// Mocha has no shuffling of its own. This root hook reorders every suite by SHUFFLE_SEED before the first test.
const { createHash } = require("node:crypto");

function shuffle(suite) {
  const lot = (item) => createHash("sha256").update(`${process.env.SHUFFLE_SEED} ${item.fullTitle()}`).digest();
  for (const items of [suite.tests, suite.suites]) items.sort((a, b) => lot(a).compare(lot(b)));
  suite.suites.forEach(shuffle);
}

exports.mochaHooks = {
  beforeAll() {
    shuffle(this.test.parent);
  },
};
