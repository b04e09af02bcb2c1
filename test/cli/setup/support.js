import { readFileSync } from "node:fs";
import { join } from "node:path";
import { runCli } from "../../support/cli.js";
import { makeProject } from "../../support/project.js";

/** A home folder and a project of the test's own. `files` are under `home/` and `work/`. */
export function makeMachine(files = {}) {
  const root = makeProject({ name: "a user's $files", files: { "work/.keep": "", ...files } });
  const home = join(root, "home");
  const own = { HOME: home, USERPROFILE: home, APPDATA: join(home, ".config"), XDG_CONFIG_HOME: "" };
  const run = (name, args, { env, input } = {}) =>
    runCli(args, {
      name,
      input,
      cwd: join(root, "work"),
      env: { ...own, CODEX_HOME: "", CLAUDE_CONFIG_DIR: "", TESTLOOP_TOKEN: "", ...env },
    });
  return {
    root,
    cli: (args, options) => run("testloop", args, options),
    server: (args, options) => run("testloop-mcp", args, options),
    read: (path, encoding = "utf8") => readFileSync(join(root, path), encoding),
  };
}
