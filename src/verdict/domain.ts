import { remember } from "../model/remember.ts";
import { escapeRegex } from "../model/text.ts";
import type { FailedTest } from "./failed-test.ts";
import { wordsOf } from "./words.ts";

export type Severity = "HIGH" | "MEDIUM" | "LOW";

export interface Domain {
  name: string;
  severity: Severity;
}

export const WEIGHTS: Record<Severity, number> = { HIGH: 1, MEDIUM: 0.5, LOW: 0.2 };

const CORE: Domain = { name: "core", severity: "MEDIUM" };
/** Each domain's name, then its other spellings. */
const HIGH = [
  ["payment"],
  ["auth", "authentication", "authorization", "authorisation", "authn", "authz", "oauth"],
  ["billing"],
  ["checkout"],
  ["security"],
];
const LOW = [["analytics"], ["docs", "documentation"], ["admin"]];
/** Scripts such as Chinese put no spaces between words, so there a word is any part of the text. */
const UNSPACED = /^\p{Lo}+$/u;

/** Finds a failure's domain: the gravest that a whole word of its suite, name or files names. */
export function domainFinder(moreCritical: readonly string[]): (failure: FailedTest) => Domain {
  const known = [
    ...[...HIGH, ...moreCritical.map((name) => [name])].map((names) => entry(names, "HIGH")),
    ...LOW.map((names) => entry(names, "LOW")),
  ];
  // Most names hold no domain's letters at all, and one search shows that sooner than splitting them into words.
  const starts = known.flatMap(({ forms }) => forms.map((form) => escapeRegex(form.trim().split(" ")[0] ?? "")));
  const mayName = new RegExp([...new Set(starts)].join("|"), "iu");
  // The critical domains are listed first, so the first that a text names is its gravest.
  const domainIn = (text: string): Domain | undefined => {
    if (!mayName.test(text)) return undefined;
    const phrase = ` ${wordsOf(text).join(" ")} `;
    return known.find(({ forms }) => forms.some((form) => phrase.includes(form)))?.domain;
  };
  const [ofSuite, ofFile] = [remember(domainIn), remember(domainIn)];
  return ({ suite, name, files }) => {
    let domain = graver(ofSuite(suite), domainIn(name));
    for (const file of files) domain = graver(domain, ofFile(file));
    return domain ?? CORE;
  };
}

function graver(first: Domain | undefined, second: Domain | undefined): Domain | undefined {
  return second?.severity === "HIGH" && first?.severity !== "HIGH" ? second : (first ?? second);
}

function entry(names: readonly string[], severity: Severity): { domain: Domain; forms: string[] } {
  return { domain: { name: names[0] ?? "", severity }, forms: names.flatMap((name) => formsOf(name, severity)) };
}

function formsOf(name: string, severity: Severity): string[] {
  if (UNSPACED.test(name)) return [name];
  const words = wordsOf(name);
  const phrases = [...new Set([words.join(" "), words.join("")])];
  // A user who calls "orders" critical means "order" too. "doc" is no sign that a test matters little.
  const singulars =
    severity === "HIGH" ? phrases.flatMap((one) => [one.replace(/ies$/, "y"), one.replace(/s$/, "")]) : [];
  const plurals = phrases.flatMap((one) => [`${one}s`, `${one}es`, one.replace(/y$/, "ies")]);
  return [...new Set([...phrases, ...singulars, ...plurals])].filter(Boolean).map((form) => ` ${form} `);
}
