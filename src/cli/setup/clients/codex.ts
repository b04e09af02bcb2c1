import { join } from "node:path";
import { type Client, type Finding, TOKEN_VARIABLE } from "../client.ts";
import { toml } from "../toml.ts";

/** Above the default time limit of every tool, so that ours ends a call and the answer says why. */
const TIME_OUT = { tool_timeout_sec: 900 };

export const codex: Client = {
  id: "codex",
  title: "Codex",
  syntax: toml,
  key: "mcp_servers",
  otherProjectFile: join(".codex", "config.toml"),
  userFile: ({ env, home }) => join(env.CODEX_HOME || join(home, ".codex"), "config.toml"),
  stdio: (launch, variables) => ({ entry: { ...launch, ...TIME_OUT, env_vars: variables } }),
  http: ({ url, hasToken }) => ({
    entry: { url, ...(hasToken ? { bearer_token_env_var: TOKEN_VARIABLE } : {}), ...TIME_OUT },
  }),
  review({ command, tool_timeout_sec, env_vars, env }) {
    const texts = [
      !tool_timeout_sec && `Codex will cut long test runs short. Add tool_timeout_sec = ${TIME_OUT.tool_timeout_sec}.`,
      command &&
        !env_vars &&
        !env &&
        "Codex will strip the toolchains' variables. Add the env_vars of `testloop-mcp --print-config=codex`.",
    ];
    return texts.flatMap((text): Finding[] => (typeof text === "string" ? [{ level: "warning", text }] : []));
  },
  next: "Start a new Codex session.",
};
