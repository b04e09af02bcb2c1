import { batches, groupBy } from "../model/lists.ts";
import { mayBeFile, type NamedTest, type Spelling, speller } from "./names.ts";
import type { History } from "./open.ts";

type Row = Spelling & { id: number };

/** One test, under its fullest spelling, with the ids of all its spellings. */
export interface KnownTest extends Spelling {
  ids: number[];
}

const BATCH = 20_000;
const COLUMNS = {
  repository: "bigint",
  id: "bigint",
  handle: "text",
  project: "text",
  suite: "text",
  name: "text",
  file: "text",
} as const;

async function rowsWhere(history: History, column: "id" | "handle", values: (string | number)[]): Promise<Row[]> {
  const { database, repository } = history;
  const index = column === "handle" ? database.spelling.byIndex("testloop_tests_by_handle") : "";
  const sql = `select ${database.spelling.asJson("id, handle, project, suite, name, file")} as found
    from testloop_tests ${index} where repository = ? and ${column} in ?`;
  const rows: Row[] = [];
  for (const batch of batches([...new Set(values)], BATCH)) {
    const [{ found = "[]" } = {}] = await database.query<{ found: string }>(sql, repository, batch);
    for (const [id, handle, project, suite, name, file] of JSON.parse(found)) {
      rows.push({ id, handle, project, suite, name, file });
    }
  }
  return rows;
}

const handlesOf = (tests: readonly { handle: string }[]): string[] => tests.map(({ handle }) => handle);
const keyOf = ({ project, suite, name, file }: Spelling): string => `${project}\0${suite}\0${name}\0${file}`;

/** The id of each spelling, which new ones are given. The caller holds the repository's lock. */
export async function idsOf(history: History, spellings: readonly Spelling[]): Promise<number[]> {
  const { database, repository } = history;
  const ids = new Map((await rowsWhere(history, "handle", handlesOf(spellings))).map((row) => [keyOf(row), row.id]));
  const [highest] = await database.query<{ id: number | null }>(
    "select max(id) as id from testloop_tests where repository = ?",
    repository,
  );
  const added: (string | number)[][] = [];
  const found = spellings.map((one) => {
    const key = keyOf(one);
    const known = ids.get(key);
    if (known !== undefined) return known;
    const id = (highest?.id ?? 0) + added.length + 1;
    added.push([repository, id, one.handle, one.project, one.suite, one.name, one.file]);
    ids.set(key, id);
    return id;
  });
  await database.insert("testloop_tests", COLUMNS, added);
  return found;
}

/** Joins the spellings of each test. Namesakes in two files stay apart, and so does a spelling that may be either. */
function joined(rows: readonly Row[]): KnownTest[] {
  return [...groupBy(rows, ({ handle, project }) => `${project}\0${handle}`).values()].flatMap((namesakes) => {
    const tests: KnownTest[] = [];
    for (const { id, ...spelling } of namesakes.sort((a, b) => b.file.length - a.file.length || a.id - b.id)) {
      const fitting = tests.filter(({ file }) => mayBeFile(spelling.file, file));
      const same = fitting.length === 1 ? fitting[0] : fitting.find(({ file }) => file === spelling.file);
      if (same) same.ids.push(id);
      else tests.push({ ...spelling, ids: [id] });
    }
    return tests;
  });
}

async function withHandles(history: History, handles: string[]): Promise<KnownTest[]> {
  return joined(await rowsWhere(history, "handle", handles));
}

export async function testsWithIds(history: History, ids: readonly number[]): Promise<KnownTest[]> {
  const wanted = new Set(ids);
  const tests = await withHandles(history, handlesOf(await rowsWhere(history, "id", [...ids])));
  return tests.filter((test) => test.ids.some((id) => wanted.has(id)));
}

/** For each test, the known tests that it may be. There are several where it leaves out a file or a project. */
export async function findTests(history: History, tests: readonly NamedTest[]): Promise<KnownTest[][]> {
  const spell = speller(history.root);
  const readings = tests.map((test) => {
    // Results show a project in front of the suite.
    const [, project, suite = ""] = /^\[([^\]]+)\](?: |$)(.*)/s.exec(test.suite) ?? [];
    return [test, ...(project && !test.project ? [{ ...test, project, suite }] : [])].map(spell);
  });
  const known = groupBy(await withHandles(history, handlesOf(readings.flat())), ({ handle }) => handle);
  return readings.map((spellings) =>
    spellings.flatMap(({ handle, project, file }) => {
      const inFile = (known.get(handle) ?? []).filter((one) => mayBeFile(file, one.file) || mayBeFile(one.file, file));
      const inProject = inFile.filter((one) => one.project === project);
      return inProject.length > 0 ? inProject : inFile.filter((one) => !one.project || !project);
    }),
  );
}

/** The tests with a title, alone or after its suites. Failing that, those whose title holds the text. */
export async function testsNamed(history: History, text: string): Promise<KnownTest[]> {
  const { handle, name } = speller(history.root)({ suite: "", name: text });
  const select = (condition: string, ...values: string[]): Promise<{ handle: string }[]> =>
    history.database.query(
      `select handle from testloop_tests where repository = ? and (${condition})`,
      history.repository,
      ...values,
    );
  const exact = await select("name = ? or handle = ?", name, handle);
  const part = `%${handle.replace(/[!%_]/g, "!$&")}%`;
  const rows = exact.length > 0 ? exact : await select("lower(handle) like lower(?) escape '!'", part);
  return withHandles(history, handlesOf(rows));
}
