import type { Description } from "../description.ts";
import { freeName, packageName } from "../names.ts";

const SPEC = /^\s*(?:import\s+)?([\p{L}\p{N}_.]+\s+)?"([^"]+)"/u;

/** The imports of a test file: those that it has, and those that new tests need. */
export class Imports {
  readonly #description: Description;
  readonly #names = new Map<string, string>();
  readonly #added: string[] = [];

  constructor(description: Description, existing: string) {
    this.#description = description;
    for (const line of headOf(existing)) {
      const [, alias, path] = SPEC.exec(line.replace(/^import\s*\(/, "")) ?? [];
      if (path && alias?.trim() !== "_") this.#names.set(path, alias?.trim() ?? packageName(description, path));
    }
  }

  qualify(path: string, name: string): string {
    if (!this.#names.has(path)) {
      const isTaken = (candidate: string): boolean =>
        [...this.#names.values()].includes(candidate) || this.#description.names?.includes(candidate) === true;
      const usual = packageName(this.#description, path);
      this.#names.set(path, isTaken(usual) ? freeName(`${usual}pkg`, isTaken) : usual);
      this.#added.push(path);
    }
    return this.#names.get(path) === "." ? name : `${this.#names.get(path)}.${name}`;
  }

  /** The lines with the new imports inserted, where gofmt would leave them. */
  insertInto(original: readonly string[]): string[] {
    const lines = [...original];
    const added = this.#added.toSorted();
    const head = headOf(lines.join("\n"));
    const opening = head.findIndex((line) => /^import \(\s*$/.test(line));
    if (added.length === 0) return lines;
    if (opening < 0) {
      const groups = [added.filter(isStandard), added.filter((path) => !isStandard(path))].filter(
        (group) => group.length > 0,
      );
      const block = groups.flatMap((group, index) => [
        ...(index > 0 ? [""] : []),
        ...group.map((path) => `\t${this.#spec(path)}`),
      ]);
      const after = head.findLastIndex((line) => /^(\uFEFF?package|import)\s/.test(line));
      const declaration = added.length === 1 ? [`import ${block.join().trim()}`] : ["import (", ...block, ")"];
      return lines.toSpliced(after + 1, 0, "", ...declaration);
    }
    for (const path of added) {
      let at = opening + 1;
      while ((SPEC.exec(lines[at] ?? "")?.[2] ?? path) < path) at++;
      lines.splice(at, 0, `\t${this.#spec(path)}`);
    }
    return lines;
  }

  #spec(path: string): string {
    const name = this.#names.get(path);
    return `${name === packageName(this.#description, path) ? "" : `${name} `}"${path}"`;
  }
}

function isStandard(path: string): boolean {
  return !/^[^/]*\./.test(path);
}

/** The lines before the first declaration. */
function headOf(text: string): string[] {
  const lines = text.split("\n");
  const end = lines.findIndex((line) => /^(func|type|var|const)\b/.test(line));
  return end < 0 ? lines : lines.slice(0, end);
}
