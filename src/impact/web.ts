import { join, relative } from "node:path";
import type { Context } from "../model/context.ts";
import { type Language, languageOf } from "../model/language.ts";
import type { BroadTest, Edge, Graph, Links, Tree } from "../model/links.ts";
import { addTo } from "../model/lists.ts";
import { forwardSlashes } from "../model/text.ts";
import { real } from "../system/roots.ts";
import { remember, scanFiles } from "./scans.ts";

/** One language's share of the web. */
export interface Part {
  language: Language;
  links: Links;
  graph: Graph;
  scanned: ReadonlyMap<string, unknown>;
}

/** Every language's graph of one repository, turned round for a walk from a change to its tests. */
export interface Web {
  files: ReadonlySet<string>;
  parts: Part[];
  /** The edges that end at a name. */
  users: Map<string, Edge[]>;
  /** The test files that exist. */
  tests: Map<string, Part>;
  /** By their folders. */
  broad: Map<string, BroadTest[]>;
}

export interface Material {
  top: string;
  /** The deleted ones too. */
  files: ReadonlySet<string>;
  deleted: ReadonlySet<string>;
  /** Of the deleted files, where git has them. */
  oldTexts: ReadonlyMap<string, string>;
}

const linked = new Map<string, { tree: Tree<unknown>; graph: Graph }>();

export async function buildWeb(material: Material, context: Context): Promise<Web> {
  const web: Web = { files: material.files, parts: [], users: new Map(), tests: new Map(), broad: new Map() };
  const { languages } = context.plugins;
  const endings = new Set([...material.files].map((path) => path.slice(path.lastIndexOf("."))));
  const present = new Set([...endings].map((ending) => languageOf(ending, languages)));
  for (const language of languages) {
    const links = present.has(language) ? await language.links?.() : undefined;
    if (links) await addLanguage(web, language, links, material, context);
  }
  return web;
}

async function addLanguage(
  web: Web,
  language: Language,
  links: Links,
  { top, files, deleted, oldTexts }: Material,
  context: Context,
): Promise<void> {
  const paths = [...files].filter((path) => links.reads(path));
  const { scans, unread, symlinks } = await scanFiles(top, paths, { id: language.id, links }, context);
  for (const path of deleted) if (links.reads(path)) scans.set(path, links.scan(path, oldTexts.get(path) ?? ""));
  if (scans.size === 0) return;
  const graph = graphOf(`${language.id} ${top}`, links, { files, scans, deleted });
  const part = { language, links, graph, scanned: scans };
  web.parts.push(part);
  for (const test of graph.tests) if (!deleted.has(test)) web.tests.set(test, part);
  for (const edge of graph.edges) addTo(web.users, edge.to, edge);
  for (const from of symlinks) {
    const to = forwardSlashes(relative(await real(top), await real(join(top, from))));
    addTo(web.users, to, { from, to });
  }
  const blind = unread.map((file) => ({ file, folder: "", reason: "could not be read" }));
  for (const broad of [...graph.broad, ...blind]) addTo(web.broad, broad.folder, broad);
}

/** Most edits leave a file's imports as they were, and then the last call's graph still holds. */
function graphOf(key: string, links: Links, tree: Tree<unknown>): Graph {
  const last = linked.get(key);
  const graph = last && isSameTree(last.tree, tree) ? last.graph : links.link(tree);
  remember(linked, key, { tree, graph });
  return graph;
}

function isSameTree(old: Tree<unknown>, now: Tree<unknown>): boolean {
  const isSame = (a: ReadonlySet<string>, b: ReadonlySet<string>): boolean =>
    a.size === b.size && [...a].every((path) => b.has(path));
  return (
    isSame(old.files, now.files) &&
    isSame(old.deleted, now.deleted) &&
    old.scans.size === now.scans.size &&
    [...now.scans].every(([path, scan]) => old.scans.get(path) === scan)
  );
}
