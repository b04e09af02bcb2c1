import type { Hint, Observation } from "../model/case.ts";
import type { Seeds } from "../model/generator.ts";
import { partsOf, type Value } from "../model/value.ts";
import { type RegexSampler, regexSampler } from "./regex-sample.ts";

const MAX_ENTRIES = 300;
const MAX_TEXT = 80;
export const WORDS = ["abc", "hello", "hello world", "Hello World", "a", "b", "key", "42"];

/** Literals to build inputs from: those found in the project, and those learnt while its code runs. */
export class Pool {
  readonly exampleTexts: string[] = [];
  readonly texts: string[] = [];
  /** Texts that the code returned. A formatter teaches its parser the grammar. */
  readonly outputs: string[] = [];
  readonly numbers: number[] = [];
  readonly #samplers = new Map<string, RegexSampler | undefined>();
  readonly samplers: RegexSampler[] = [];
  /** Texts that a person wrote, which read better in a test than any that we make up, each with its cost. */
  readonly familiar = new Map<string, number>();

  readonly catches: boolean;

  constructor(seeds: Seeds) {
    this.catches = seeds.catches;
    for (const value of seeds.examples.flatMap(partsOf)) this.#add(value, this.exampleTexts);
    for (const value of seeds.constants.flatMap(partsOf)) this.#add(value, this.texts);
    for (const text of this.texts) if (/^[\w -]*$/.test(text)) this.familiar.set(text, 1.7);
    for (const text of WORDS) this.familiar.set(text, /^[a-z]{3,}/.test(text) ? 1.4 : 1.6);
    for (const [at, text] of this.exampleTexts.entries()) this.familiar.set(text, 1.1 + Math.min(0.5, at / 20));
    for (const { source, flags } of seeds.regexes) this.samplerFor(source, flags);
  }

  learn({ hints, facts }: Observation): void {
    for (const hint of hints) this.#learnHint(hint);
    for (const fact of facts) {
      if (fact.about === "result" && fact.value.t === "str") this.#add(fact.value, this.outputs);
    }
  }

  samplerFor(source: string, flags: string): RegexSampler | undefined {
    const key = `${flags}/${source}`;
    if (!this.#samplers.has(key) && this.#samplers.size < MAX_ENTRIES) {
      const sampler = regexSampler(source, flags);
      this.#samplers.set(key, sampler);
      if (sampler) this.samplers.push(sampler);
    }
    return this.#samplers.get(key);
  }

  #learnHint(hint: Hint): void {
    if ("regex" in hint) this.samplerFor(hint.regex, hint.flags);
    else if ("sought" in hint) this.#add({ t: "str", v: hint.sought }, this.texts);
  }

  #add(value: Value, texts: string[]): void {
    if (value.t === "str" && value.v.length <= MAX_TEXT) remember(texts, value.v);
    if ((value.t === "float" || value.t === "int") && Number.isFinite(Number(value.v))) {
      remember(this.numbers, Number(value.v));
    }
  }
}

function remember<T>(list: T[], item: T): void {
  if (list.length < MAX_ENTRIES && !list.includes(item)) list.push(item);
}
