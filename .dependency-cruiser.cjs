// The import directions of docs/architecture.md. A folder imports lower levels only.
const LEVELS = [
  ["model"],
  ["system"],
  ["read"],
  ["run", "mutate", "search", "gaps", "impact", "history", "verdict", "migrations", "traces", "render"],
  ["generate", "repair", "investigate"],
  ["tools"],
  ["mcp", "cli"],
];
const PLUGINS = ["languages", "formats"];
const anyOf = (folders) => `^src/(${folders.join("|")})/`;
const rule = (name, from, to) => ({ name, severity: "error", from, to });

module.exports = {
  forbidden: [
    ...LEVELS.flatMap((level, index) =>
      level.map((folder) =>
        rule(
          `${folder}-imports-lower-levels-only`,
          { path: anyOf([folder]) },
          { path: "^src/", pathNot: anyOf([folder, ...LEVELS.slice(0, index).flat()]) },
        ),
      ),
    ),
    rule(
      "a-language-imports-itself-and-level-0",
      { path: "^src/languages/([^/]+)/" },
      { path: "^src/", pathNot: ["^src/languages/$1/", anyOf(["model", "system"])] },
    ),
    rule(
      "formats-import-level-0",
      { path: anyOf(["formats"]) },
      { path: "^src/", pathNot: anyOf(["formats", "model", "system"]) },
    ),
    rule("every-folder-has-a-level", { path: "^src/", pathNot: anyOf([...LEVELS.flat(), ...PLUGINS, "bin"]) }, {}),
    rule("only-mcp-imports-the-sdk", { path: "^src/", pathNot: anyOf(["mcp"]) }, { path: "@modelcontextprotocol" }),
    rule(
      "only-system-starts-processes",
      { path: "^src/", pathNot: [anyOf(["system"]), "/probe/"] },
      { path: "^(node:)?child_process$|cross-spawn" },
    ),
    rule(
      "pure-folders-do-no-io",
      { path: anyOf(["model", "verdict"]) },
      { path: "^(node:)?(fs|fs/promises|net|http|os)$" },
    ),
    rule("no-cycles", { path: "^src/" }, { circular: true, viaOnly: { dependencyTypesNot: ["type-only"] } }),
  ],
  options: { doNotFollow: { path: "node_modules" }, tsPreCompilationDeps: true },
};
