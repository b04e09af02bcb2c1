/** The points on which databases cut the same text into different tokens. */
export interface Dialect {
  /** Backslashes escape in every string, `#` opens a comment, and a comment that opens with `!` is run. */
  mysql: boolean;
  nestedComments: boolean;
  bracketNames: boolean;
}

const POSTGRESQL: Dialect = { mysql: false, nestedComments: true, bracketNames: false };
const SQL_SERVER: Dialect = { mysql: false, nestedComments: true, bracketNames: true };
const SQLITE_AND_ORACLE: Dialect = { mysql: false, nestedComments: false, bracketNames: true };
const MYSQL: Dialect = { mysql: true, nestedComments: false, bracketNames: false };

const NAMED: Readonly<Record<string, Dialect>> = {
  postgres: POSTGRESQL,
  postgresql: POSTGRESQL,
  cockroachdb: POSTGRESQL,
  mssql: SQL_SERVER,
  sqlserver: SQL_SERVER,
  sqlite: SQLITE_AND_ORACLE,
  turso: SQLITE_AND_ORACLE,
  oracle: SQLITE_AND_ORACLE,
  mysql: MYSQL,
  mariadb: MYSQL,
};

export function dialectNamed(name = ""): Dialect | undefined {
  return Object.hasOwn(NAMED, name.toLowerCase()) ? NAMED[name.toLowerCase()] : undefined;
}

/** The dialects that might read `text` differently from one another. */
export function candidatesFor(text: string): Dialect[] {
  const brackets = text.includes("[");
  return [
    POSTGRESQL,
    ...(brackets ? [SQL_SERVER] : []),
    ...(text.indexOf("/*") !== text.lastIndexOf("/*") ? [SQLITE_AND_ORACLE] : []),
    ...(/[\\#]|\/\*M?!/.test(text) ? [MYSQL] : []),
  ];
}
