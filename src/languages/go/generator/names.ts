import type { Description } from "./description.ts";

/** Brackets around a package's path. No literal that we print holds them raw. */
const [OPEN, CLOSE] = ["\x01", "\x02"];
const REFERENCE = new RegExp(`${OPEN}([^${CLOSE}]*)${CLOSE}\\.([\\p{L}\\p{N}_]+)`, "gu");

/** A package's member, to be qualified by the file that it ends up in. */
export function member(path: string, name: string): string {
  return `${OPEN}${path}${CLOSE}.${name}`;
}

/** Something that the test file itself declares, such as a fake. */
export function local(name: string): string {
  return member("", name);
}

export function referencesIn(code: string): { path: string; name: string }[] {
  return [...code.matchAll(REFERENCE)].map(([, path = "", name = ""]) => ({ path, name }));
}

export function resolve(code: string, spell: (path: string, name: string) => string): string {
  return code.replace(REFERENCE, (_, path: string, name: string) => spell(path, name));
}

export function packageName({ packages }: Description, path: string): string {
  return packages[path] ?? path.slice(path.lastIndexOf("/") + 1);
}

/** Code as a file of the package would usually have it. */
export function plain(description: Description, code: string): string {
  return resolve(code, (path, name) =>
    path === "" || path === description.importPath ? name : `${packageName(description, path)}.${name}`,
  );
}

export function isExported(name: string): boolean {
  return /^\p{Lu}/u.test(name);
}

export function capitalised(name: string): string {
  return name.charAt(0).toUpperCase() + name.slice(1);
}

export function uncapitalised(name: string): string {
  return name.replace(/^\p{Lu}+?(?=\p{Lu}\p{Ll}|\P{Lu}|$)/u, (head) => head.toLowerCase());
}

/** The first of `name`, `name2`, `name3` and so on that is free. */
export function freeName(name: string, isTaken: (candidate: string) => boolean): string {
  let candidate = name;
  for (let number = 2; isTaken(candidate); number++) candidate = `${name}${number}`;
  return candidate;
}
