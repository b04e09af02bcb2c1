import { type AST, RegExpParser } from "@eslint-community/regexpp";
import type { Random } from "./random.ts";

/** Characters to offer a class, plainest first. */
const ALPHABET = [..."abcxyz1230ABZ -_.,:;/+=@#*\n\t"];
const MAX_LENGTH = 120;

export type RegexSampler = (random: Random) => string;

/** A maker of short texts that the regex is likely to match. Look-around is ignored. */
export function regexSampler(source: string, flags: string): RegexSampler | undefined {
  let pattern: AST.Pattern;
  try {
    pattern = new RegExpParser().parsePattern(source, 0, source.length, {
      unicode: flags.includes("u"),
      unicodeSets: flags.includes("v"),
    });
  } catch {
    return undefined;
  }
  const members = new Map<AST.Node, string[]>();
  return (random) => {
    const captured = new Map<AST.Node, string>();
    const eagerness = random.pick([0.2, 0.5, 0.8]);
    let length = 0;
    const sample = (node: AST.Pattern | AST.Element): string => {
      if (length > MAX_LENGTH) return "";
      switch (node.type) {
        case "Pattern":
        case "Group":
        case "CapturingGroup": {
          const text = random.pick(node.alternatives).elements.map(sample).join("");
          captured.set(node, text);
          return text;
        }
        case "Quantifier": {
          let times = Math.min(node.min, MAX_LENGTH);
          while (times < Math.min(node.max, node.min + 3) && random.chance(times === 0 ? eagerness : 0.25)) times++;
          return Array.from({ length: times }, () => sample(node.element)).join("");
        }
        case "Backreference":
          return captured.get([node.resolved].flat()[0] ?? node) ?? "";
        case "Assertion":
          return "";
        default: {
          length++;
          if (!members.has(node)) members.set(node, charactersOf(node, flags));
          const options = members.get(node) ?? [];
          return options[random.below(random.chance(0.6) ? Math.min(3, options.length) : options.length)] ?? "";
        }
      }
    };
    return sample(pattern);
  };
}

function charactersOf(node: AST.Element, flags: string): string[] {
  if (node.type === "Character") return [String.fromCodePoint(node.value)];
  const named = (node.type === "CharacterClass" && !node.negate ? node.elements : []).flatMap((element) => {
    if (element.type === "Character") return [element.value];
    return element.type === "CharacterClassRange" ? [element.min.value, element.max.value] : [];
  });
  try {
    const matcher = new RegExp(`^${node.raw}$`, flags.replace(/[^uv]/g, ""));
    const candidates = new Set([...ALPHABET, ...named.map((code) => String.fromCodePoint(code))]);
    return [...candidates].filter((character) => matcher.test(character));
  } catch {
    return [];
  }
}
