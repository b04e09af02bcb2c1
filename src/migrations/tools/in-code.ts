import { at, type Migration, unread } from "../change.ts";
import type { MigrationTool } from "../shelf.ts";

const SCRIPT =
  /(?:^|\/)(?:[^/]*migrat[^/]*\/(?:[^/]+\/){0,2}[^/]+|\d{10,}[-_][^/]+)(?<!\.d|\.test|\.spec)\.[cm]?[jt]s$/i;
const NUMBERED =
  /(?:^|\/)[^/]*migrat[^/]*\/(?:[^/]+\/){0,2}(?:[mv]|version|migration)?_?\d[^/]*(?<!_test|\.test|\.spec|\.d|\.designer)\.(?:[cm]?[jt]s|go|rs|py|rb|php|cs|exs|java|kt|cql)$/i;

/** A name, the paths of its migrations, and what their text holds. */
const TOOLS: readonly (readonly [string, RegExp, RegExp?])[] = [
  ["Flyway", /(?:^|\/)(?:V\d[\d_]*?|R)__[^/]*\.(?:java|kt|scala|groovy|sh|ps1|py)$/],
  ["Rails", /(?:^|\/)\d[^/]*\.rb$/, /Migration\b|Sequel\.migration/],
  ["TypeORM", SCRIPT, /implements MigrationInterface|\bup\(\s*queryRunner/],
  ["Knex", SCRIPT, /\bup\b[^\n]{0,40}\bknex\b/i],
  ["Sequelize", SCRIPT, /\bup\b[^\n]{0,40}\bqueryInterface\b/],
  ["JavaScript", SCRIPT, /exports\.up\b|export (?:async function|function|const) up\b|async up\(/],
  ["goose", /(?:^|\/)\d[^/]*\.go$/, /goose\.Add(?:Named)?Migration/],
  ["Entity Framework", /(?:^|\/)\d[^/]*\.cs$/, /\bvoid Up\(/],
  ["Ecto", /(?:^|\/)\d[^/]*\.exs$/, /Ecto\.Migration/],
  ["program", NUMBERED],
];

/** Migrations that are programs. They are listed, so that nobody takes them for safe. */
export const inCode: MigrationTool = async (shelf) => {
  const migrations: Migration[] = [];
  for (const [name, path, head] of TOOLS) {
    const why = `This ${name === "program" ? "" : `${name} `}migration is a program, which testloop does not read.`;
    for (const file of await shelf.take(path, head)) {
      migrations.push(await shelf.migration(file, undefined, () => at(1, [unread(why)])));
    }
  }
  return migrations;
};
