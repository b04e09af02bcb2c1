import { locateConfigured } from "../../src/run/locate.ts";
import { git as gitIn } from "../impact/support.js";
import { makeContext } from "./context.js";
import { writeFiles } from "./project.js";

/** Makes `root` a repository. `commit` writes files, commits all that is there, and gives the commit's id. */
export function repositoryAt(root) {
  const git = (...args) => gitIn(root, "-c", "protocol.file.allow=always", ...args);
  git("init", "--quiet", "--initial-branch=main");
  const commit = (files = {}, subject = "Change") => {
    writeFiles(root, files);
    git("add", "--all");
    git("commit", "--quiet", "--allow-empty", "--message", subject);
    return git("rev-parse", "HEAD");
  };
  return { git, commit };
}

/** Runs the user's project at `folder` on a stage. */
export async function runOn(stage, folder, selection = { paths: [] }) {
  const context = makeContext();
  const [{ project }] = await locateConfigured({ path: folder }, context);
  return (await stage).run(project, selection, context);
}

/** The names of a run's failed tests and its errors, or "passed". */
export function failuresOf({ tests, errors, counts }) {
  const failed = tests.filter(({ outcome }) => outcome === "failed").map(({ name }) => name);
  const all = [...failed, ...errors.map(({ message }) => message)];
  return all.length === 0 && counts.passed > 0 ? "passed" : all;
}
