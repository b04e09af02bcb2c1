import { expect, test } from "vitest";
import { bisect } from "../../src/investigate/verify/bisect.ts";
import { makeContext } from "../support/context.js";
import { makeProject } from "../support/project.js";
import { repositoryAt } from "../support/stage.js";

/** Each test is a function of the names of a commit's files. A commit with the file "broken" does not build. */
function history() {
  const folder = makeProject();
  const { git, commit } = repositoryAt(folder);
  const add = (name) => commit({ [name]: name }, `Add ${name}`);
  const base = add("start");
  const tried = [];
  const search = async (tests, span = {}, context = makeContext(), onTry = () => {}) => {
    const stages = { visit: (at, work) => work({ commit: at }) };
    const judge = async (stage, some) => {
      tried.push(stage.commit);
      onTry();
      const files = git("ls-tree", "--name-only", stage.commit).split("\n");
      const has = (name) => files.includes(name);
      return some.map((fails) => (has("broken") ? { skipped: "it does not build" } : fails(has) ? "bad" : "good"));
    };
    const whole = { stages, folder, base, head: git("rev-parse", "HEAD"), isDirty: false, ...span };
    const found = await bisect(whole, tests, judge, context);
    return tests.map((one) => found.get(one));
  };
  return { git, add, tried, search };
}

const by = (name) => (has) => has(name);
const short = (commit) => commit.slice(0, 7);

test("several tests share their tries, and the uncommitted edits are told apart", async () => {
  const { add, tried, search } = history();
  const commits = [..."abcdefgh"].map(add);
  expect(await search([by("a"), by("f"), by("f"), by("h"), by("edit")], { isDirty: true })).toEqual([
    { commit: commits[0], evidence: `first fails at ${short(commits[0])} (Add a)` },
    expect.objectContaining({ commit: commits[5] }),
    expect.objectContaining({ commit: commits[5] }),
    expect.objectContaining({ commit: commits[7] }),
    { evidence: `only the uncommitted edits break it: it passes at ${short(commits[7])}` },
  ]);
  expect(new Set(tried).size).toBe(tried.length);

  const context = makeContext();
  tried.length = 0;
  const runOut = () => Object.assign(context, tried.length === 2 ? { deadline: 0 } : {});
  expect(await search([by("e")], {}, context, runOut)).toEqual([
    { evidence: `broken within the 4 commits of ${short(commits[3])}..${short(commits[7])}: time ran out` },
  ]);
});

test("commits that do not build are stepped around, and never blamed", async () => {
  const { git, add, search } = history();
  const a = add("a");
  const broken = add("broken");
  add("b");
  git("rm", "broken");
  const c = add("c");
  const d = add("d");
  const [early, hidden, late] = await search([by("a"), by("b"), by("d")]);
  expect([early.commit, late.commit]).toEqual([a, d]);
  expect(hidden).toEqual({
    evidence: `broken within the 3 commits of ${short(a)}..${short(c)}: the commits between could not be tested (at ${short(broken)}: it does not build)`,
  });
});

test("a merge is searched on the side that fails, and blamed where neither does", async () => {
  const { git, add, search } = history();
  git("checkout", "-b", "side");
  const left = add("left");
  add("more");
  git("checkout", "main");
  const base = add("fix");
  add("right");
  git("merge", "--no-edit", "side");
  const merge = git("rev-parse", "HEAD");
  add("last");
  const clash = (has) => has("left") && has("right");
  // The side branch fails only for lacking a fix that the base has.
  const masked = (has) => !has("fix") || clash(has);
  const found = await search([by("left"), clash, masked], { base });
  expect(found.map(({ commit }) => commit)).toEqual([left, merge, merge]);
  expect(found[1].evidence).toContain("though it passes on each side");
});
