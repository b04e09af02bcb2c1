import ts from "typescript";
import type { Shape } from "../../../model/value.ts";
import { TYPED_ARRAYS } from "../spelling.ts";
import { isOwn } from "./program.ts";

const DATES = [
  "2024-03-15T12:30:00",
  "2024-01-01T00:00:00",
  "2024-02-29T08:05:09",
  "2023-12-31T23:59:59",
  "2024-03-17T12:30:00",
];
const SAMPLES: Record<string, string[]> = {
  RegExp: ["/a/", "/^\\d+$/", "/\\s+/g"],
  URL: ["https://example.com/docs?page=2#top", "http://example.com:8080/"],
  URLSearchParams: ["a=1&b=2", ""],
  Error: ["boom"],
};

/** The classes and enums that the parameters' shapes name, which tests must then import. */
export class Vocabulary {
  readonly classes = new Map<string, ts.ClassLikeDeclaration>();
  /** The file that exports each enum. */
  readonly enums = new Map<string, string>();
  /** Code that reads dates in local time is only steady on dates made in local time. */
  readonly localDates: boolean;

  constructor(file: ts.SourceFile) {
    this.localDates = /\.[gs]et(FullYear|Month|Date|Day|Hours)\(/.test(file.text) && !/\.getUTC/.test(file.text);
  }

  /** The shape of a built-in class that a literal can make. */
  builtIn(name: string): Shape | undefined {
    if (name === "Date")
      return { k: "native", type: name, samples: DATES.map((date) => (this.localDates ? date : `${date}Z`)) };
    if (name === "Buffer" || TYPED_ARRAYS.includes(name)) return { k: "list", of: { k: "float" }, type: name };
    const samples = Object.hasOwn(SAMPLES, name) ? SAMPLES[name] : undefined;
    return samples && { k: "native", type: name, samples };
  }

  instanceOf(name: string, declaration: ts.Node | undefined): Shape {
    const own =
      declaration && ts.isClassLike(declaration) && isOwn(declaration.getSourceFile()) ? declaration : undefined;
    const type = own?.name?.text ?? name;
    if (own) this.classes.set(type, own);
    return { k: "object", type };
  }
}

export function union(options: { shape: Shape; weight: number }[]): Shape {
  const distinct = [
    ...new Map(options.toReversed().map((option) => [JSON.stringify(option.shape), option])).values(),
  ].reverse();
  const [only] = distinct;
  return only && distinct.length === 1
    ? only.shape
    : distinct.length === 0
      ? { k: "any" }
      : { k: "union", options: distinct };
}
