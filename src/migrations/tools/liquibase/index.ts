import { posix } from "node:path";
import { UserError } from "../../../model/errors.ts";
import { forwardSlashes } from "../../../model/text.ts";
import { at, type Change, type Migration, unread } from "../../change.ts";
import { type MigrationTool, naturalOrder, type Shelf } from "../../shelf.ts";
import { dialectNamed } from "../../sql/dialect.ts";
import { effectsOf } from "./changes.ts";
import { type Element, element, parseFormattedSql, parseXml, parseYaml } from "./document.ts";

const FORMATTED = /^[ \t]*--[ \t]*liquibase formatted sql/im;
const CHANGELOG = /\.(?:xml|ya?ml|json|sql)$/i;

export const liquibase: MigrationTool = async (shelf) => {
  const files = [
    ...(await shelf.take(/\.xml$/i, /<(?:\w+:)?databaseChangeLog[\s>]/)),
    ...(await shelf.take(/\.ya?ml$/i, /^[ \t]{0,8}["']?databaseChangeLog["']?[ \t]*:/m)),
    ...(await shelf.take(/\.json$/i, /"databaseChangeLog"\s*:\s*\[/)),
    ...(await shelf.take(/\.sql$/i, FORMATTED)),
  ];
  return new Changelogs(shelf).read(files);
};

function* descendants(parent: Element): Generator<Element> {
  for (const child of parent.children) {
    yield child;
    yield* descendants(child);
  }
}

function sharedLength(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

class Changelogs {
  private readonly roots = new Map<string, Element | UserError>();
  private readonly visited = new Set<string>();
  private readonly migrations: Migration[] = [];
  private readonly shelf: Shelf;

  constructor(shelf: Shelf) {
    this.shelf = shelf;
  }

  /** Starts from the changelogs that no other includes, so that changeSets come in the order that they run. */
  async read(files: readonly string[]): Promise<Migration[]> {
    const included = new Set<string>();
    for (const file of files) {
      const root = await this.parse(file);
      if (root instanceof UserError) continue;
      for (const entry of descendants(root)) for (const target of this.targets(entry, file)) included.add(target);
    }
    for (const file of [...files.filter((file) => !included.has(file)), ...files]) await this.visit(file, file);
    return this.migrations;
  }

  private async parse(file: string): Promise<Element | UserError> {
    const root = this.roots.get(file) ?? (await this.parseAnew(file));
    this.roots.set(file, root);
    return root;
  }

  private async parseAnew(file: string): Promise<Element | UserError> {
    try {
      const text = await this.shelf.tree.text(file);
      if (/\.xml$/i.test(file)) return parseXml(text);
      if (/\.(?:ya?ml|json)$/i.test(file)) return parseYaml(text);
      if (!/\.sql$/i.test(file)) return new UserError("The changelog is in a form that testloop does not read.");
      if (FORMATTED.test(text)) return parseFormattedSql(text);
      const changeSet = { ...element("changeSet", 1), children: [{ ...element("sql", 1), text }] };
      return { ...element("databaseChangeLog", 1), children: [changeSet] };
    } catch (error) {
      if (error instanceof UserError) return error;
      throw error;
    }
  }

  private async visit(file: string, history: string): Promise<void> {
    if (this.visited.has(file)) return;
    this.visited.add(file);
    this.shelf.claim(file);
    const root = await this.parse(file);
    if (root instanceof UserError) {
      this.migrations.push(await this.shelf.migration(file, history, () => at(1, [unread(root.message)])));
      return;
    }
    this.migrations.push({ file, history, content: "", changes: [] });
    const entries = root.children.flatMap((entry) => (entry.name === "modifyChangeSets" ? entry.children : entry));
    for (const entry of entries) {
      if (entry.name === "changeSet") this.migrations.push(await this.changeSet(entry, file, history));
      if (entry.name !== "include" && entry.name !== "includeAll") continue;
      const targets = this.targets(entry, file);
      for (const target of targets) await this.visit(target, history);
      if (targets.length > 0 || entry.attributes.errorIfMissingOrEmpty === "false") continue;
      this.migrations.push({ file, id: pathOf(entry), history, content: "", changes: [missing(entry)] });
    }
  }

  private async changeSet(changeSet: Element, file: string, history: string): Promise<Migration> {
    const { id, author, runAlways, runOnChange, dbms } = changeSet.attributes;
    const content = JSON.stringify(changeSet, (key, value) => {
      if (key === "line" || key === "textLine") return undefined;
      return key === "text" ? value.replace(/\s+/g, " ").trim() : value;
    });
    const repeats = runAlways === "true" || runOnChange === "true";
    const migration = {
      file,
      id: `${author}:${id}`,
      history,
      content,
      repeats,
      scripts: [] as string[],
      changes: [] as Change[],
    };
    for (const change of changeSet.children) {
      const { endDelimiter = "", dbms: ownDbms } = change.attributes;
      const delimiter = /^[$/@|#;]{2,}$/.test(endDelimiter) ? endDelimiter : undefined;
      const options = { dialect: dialectNamed(ownDbms ?? dbms), delimiter };
      let changes: Change[];
      if (change.name === "sql") {
        const { text, textLine } = change.children.find(({ name }) => name === "sql") ?? change;
        changes = this.shelf.sql(text, { ...options, firstLine: textLine });
      } else if (change.name === "sqlFile") {
        const [path] = this.targets(change, file);
        const script = path && (await this.shelf.migration(path, history, (text) => this.shelf.sql(text, options)));
        changes = script ? script.changes.map((inner) => ({ ...inner, file: path })) : [missing(change)];
        if (script) migration.scripts.push(path);
        if (script) migration.content += script.content;
      } else {
        changes = at(change.line, effectsOf(change));
      }
      migration.changes = migration.changes.concat(changes);
    }
    for (const inner of descendants(changeSet)) for (const path of this.targets(inner, file)) this.shelf.claim(path);
    return migration;
  }

  /** The files that an element names. A path starts at the changelog, or at a root of the class path. */
  private targets(entry: Element, from: string): string[] {
    if (!/^(?:include|includeAll|sqlFile|createProcedure|createView)$/.test(entry.name) || !pathOf(entry)) return [];
    const path = posix
      .normalize(forwardSlashes(pathOf(entry)).replace(/^(?:classpath\*?:)?\/*/, ""))
      .replace(/\/$/, "");
    const isRelative = entry.attributes.relativeToChangelogFile === "true";
    const beside = posix.join(posix.dirname(from), path);
    const isFolder = entry.name === "includeAll";
    if (isRelative && !isFolder) return this.shelf.has(beside) ? [beside] : [];
    const { paths } = this.shelf.tree;
    const places = paths.flatMap((file) => {
      const index = `/${file}${isFolder ? "" : "/"}`.lastIndexOf(`/${path}/`);
      const place = file.slice(0, index + path.length);
      return index >= 0 && (isFolder || place === file) ? place : [];
    });
    const place = isRelative ? beside : places.sort((a, b) => sharedLength(b, from) - sharedLength(a, from))[0];
    if (!place || !isFolder) return place ? [place] : [];
    const prefix = place === "." ? "" : `${place}/`;
    return paths.filter((file) => file.startsWith(prefix) && CHANGELOG.test(file) && file !== from).sort(naturalOrder);
  }
}

function pathOf({ attributes }: Element): string {
  return attributes.file ?? attributes.path ?? "";
}

function missing(entry: Element): Change {
  return { line: entry.line, ...unread(`It runs ${pathOf(entry)}, which is not in this folder.`) };
}
