// Deals the kinds out to the languages. The seed decides all but the flakes' own luck.
import { createHash } from "node:crypto";
import { HARMFUL, HARMLESS } from "./kinds.js";

/** The quick languages get the most. The slow ones come first, so that the two workers end together. */
const SHARES = {
  java: { harmful: 5, harmless: 3, without: ["missing-shard"] },
  rust: { harmful: 8, harmless: 4 },
  go: { harmful: 14, harmless: 8 },
  python: { harmful: 18, harmless: 10, own: "editable" },
  javascript: { harmful: 19, harmless: 11, own: "workspace" },
};
const OWN_KINDS = Object.values(SHARES).map(({ own }) => own);

export const LANGUAGE_NAMES = Object.keys(SHARES);
export const KIND_NAMES = Object.keys({ ...HARMFUL, ...HARMLESS });

/** A whole number below `limit`, always the same for the same keys. */
function draw(limit, ...keys) {
  return createHash("sha256").update(keys.join("/")).digest().readUInt32BE() % limit;
}

export function shuffled(items, ...keys) {
  const ranked = items.map((item, at) => ({ item, rank: draw(2 ** 32, ...keys, at) }));
  return ranked.sort((a, b) => a.rank - b.rank).map(({ item }) => item);
}

/** Every kind comes once before any comes twice. */
function kindsFor(language, seed) {
  const { harmful, harmless, own, without = [] } = SHARES[language];
  const deal = (kinds, count) => {
    const common = Object.keys(kinds).filter((kind) => ![...OWN_KINDS, ...without].includes(kind));
    const deck = shuffled(common, seed, language);
    return Array.from({ length: count }, (_, at) => deck[at % deck.length]);
  };
  const special = own ? [own, own] : [];
  return [...special, ...deal(HARMFUL, harmful - special.length), ...deal(HARMLESS, harmless)];
}

export function plan(seed) {
  const dealt = new Map();
  return LANGUAGE_NAMES.flatMap((language) =>
    kindsFor(language, seed).map((kind, at) => {
      const variants = Object.entries(HARMFUL[kind] ?? HARMLESS[kind]);
      dealt.set(kind, (dealt.get(kind) ?? seed) + 1);
      const [variant, recipe] = variants[dealt.get(kind) % variants.length];
      const id = `${language}-${String(at + 1).padStart(2, "0")}`;
      return {
        base: [],
        flags: [],
        ...recipe,
        id,
        seed,
        language,
        kind,
        variant,
        isHarmless: kind in HARMLESS,
        percent: 20 + draw(31, seed, id, "rate"),
        source: draw(3, seed, id, "source") === 0 ? "clock" : "chance",
        choose: (what, options) => options[draw(options.length, seed, id, what)],
      };
    }),
  );
}
