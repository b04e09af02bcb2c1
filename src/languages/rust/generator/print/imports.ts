import { addTo } from "../../../../model/lists.ts";
import type { Ground } from "../build.ts";
import type { Declaration } from "../crate/items.ts";
import type { Meaning } from "../crate/scope.ts";
import { FINISHED, HASH_OF } from "../forms.ts";
import { baseCode, lastOf, type Names, type Type } from "../types.ts";

const ALWAYS_KNOWN = /^std::(option::Option|result::Result)$/;
/** What only a `no_std` crate has to import. */
const FROM_PRELUDE = /^std::(vec|format|vec::Vec|string::String|string::ToString|boxed::Box)$/;

/** The names that a test module uses, and the lines that bring them in. */
export class Imports implements Names {
  readonly #ground: Ground;
  /** The module stands in the source file, and sees its names through `super`. */
  readonly #isInSource: boolean;
  readonly #isNoStd: boolean;
  /** The condition, where the crate is `no_std` only under one. */
  readonly #noStdWhen: string | undefined;
  readonly #imported = new Map<string, string>();
  #usesSuper = false;
  /** The helper functions that the tests call. */
  readonly helpers = new Set<string>();

  constructor(ground: Ground, isInSource: boolean) {
    this.#ground = ground;
    this.#isInSource = isInSource;
    const isOutside = ground.catalogue.abilities.vantage === "outside";
    const [mark, condition] = /^#!\[(?:no_std\]|cfg_attr\(\s*([^\]]{1,300}),\s*no_std\b)/m.exec(this.#rootText()) ?? [];
    this.#isNoStd = !isOutside && mark !== undefined && !/^(all\(.*)?not\((any\(.*)?\btest\b/s.test(condition ?? "");
    this.#noStdWhen = condition;
  }

  own(item: Declaration): string {
    const { crate, vantage } = this.#ground.catalogue.abilities;
    const path = [
      vantage === "outside" ? this.#ground.unit.name : "crate",
      ...(crate.scopes.pathTo(item, vantage) ?? []),
    ];
    const isValue = item.kind === "function" || item.kind === "constant";
    // The source's own name for it comes before that of a re-export.
    const isAtHand = this.#isInSource && crate.scopes.lookUp(this.#ground.home, item.name, isValue) === item;
    return this.#name(isAtHand ? item.name : path.join("::"), item, isValue);
  }

  foreign(path: string): string {
    if (path === HASH_OF || path === FINISHED) this.helpers.add(path);
    const isKnown = !path.includes("::") || ALWAYS_KNOWN.test(path) || (FROM_PRELUDE.test(path) && !this.#isNoStd);
    if (isKnown) return lastOf(path);
    // A macro may share its name with a module that the source imports.
    if (/^std::(vec|format)$/.test(path)) this.#imported.set(lastOf(path), path);
    return this.#name(path, path, false);
  }

  bring(trait: Type): void {
    const name = baseCode(trait, this);
    if (name.includes("::")) this.#imported.set(name, `${name} as _`);
  }

  lines(): string[] {
    const { unit, catalogue } = this.#ground;
    const paths = [...this.#imported.values()].sort();
    const needsStd = this.#isNoStd && paths.some((path) => path.startsWith("std::"));
    const hasStd =
      /^(?<!\]\n)extern crate std;|^#\[cfg\((?:any\()?(?:feature = "std"|test)\b.*\n(?:#.*\n)*extern crate std;/m;
    const linksStd = needsStd && !hasStd.test(this.#rootText().replaceAll("\r", ""));
    const linksCrate = catalogue.abilities.vantage === "outside" && unit.edition < 2018;
    const isLocal = (path: string): boolean =>
      unit.edition < 2018 && path.startsWith(linksCrate ? unit.name : linksStd ? "std::" : " ");
    const groups = new Map<string, string[]>();
    for (const path of paths) {
      const from = (isLocal(path) ? "self::" : "") + path.slice(0, -lastOf(path).length);
      addTo(groups, from, lastOf(path));
    }
    return [
      ...(linksStd && this.#noStdWhen && unit.edition >= 2018 ? [`#[cfg(${this.#noStdWhen})]`] : []),
      ...(linksStd || linksCrate ? [`extern crate ${linksStd ? "std" : unit.name};`, ""] : []),
      ...(this.#usesSuper ? ["use super::*;"] : []),
      ...[...groups].map(([from, names]) => `use ${from}${names.length > 1 ? `{${names.join(", ")}}` : names[0]};`),
    ];
  }

  #rootText(): string {
    const { unit } = this.#ground;
    return unit.modules.texts.get(unit.root) ?? "";
  }

  #name(path: string, meaning: Meaning, isValue: boolean): string {
    const { home, catalogue } = this.#ground;
    const name = lastOf(path);
    if (this.#imported.get(name) === path) return name;
    const inSource = this.#isInSource ? catalogue.abilities.crate.scopes.lookUp(home, name, isValue) : undefined;
    this.#usesSuper ||= inSource === meaning;
    if (inSource === meaning) return name;
    if (inSource !== undefined || this.#imported.has(name)) return path;
    this.#imported.set(name, path);
    return name;
  }
}
