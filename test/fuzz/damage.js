// Seeded damage to a sample: what cut, joined, hand-edited and runaway output looks like.
const TOKENS = [
  ...["\0", "\r", "\n", "\t", " ", "\u2028", "\ud83d", "\ufeff", "\x1b[", "é", "İ", "\\", "%", "$1", "__proto__"],
  ..."\"'`<>()[]{}:;,.=#&/*-+@|",
  ...["<!--", "<![CDATA[", "&#", "/*", "--", '"""', "$$", "${", "../", "constructor"],
];
const NUMBERS = ["0", "-1", "1.5", "1e999", "NaN", "", "4294967296", "999999999", "99999999999999999999999"];
const VALUES = [null, true, 0, -1, 1e9, 1e300, 0.5, "", "constructor", [], [null], [[]], {}, [{}]];
const LONG_RUN = 40_000;

/** A generator of whole numbers below a limit. */
export function dice(seed) {
  let state = seed >>> 0;
  return (limit) => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
}

export const pick = (roll, list) => list[roll(list.length)];
const spliced = (text, at, length, insert) => text.slice(0, at) + insert + text.slice(at + length);
const longRun = (piece) => piece.repeat(LONG_RUN / Math.max(1, piece.length));

function inLines(text, change) {
  const lines = text.split("\n");
  change(lines);
  return lines.join("\n");
}

function replaceOne(text, pattern, roll, insert) {
  const found = pick(roll, [...text.matchAll(pattern)]);
  return found ? spliced(text, found.index, found[0].length, insert) : text;
}

const CHANGES = [
  (text, at) => text.slice(0, at),
  (text, at) => text.slice(at),
  (text, at, roll) => spliced(text, at, 1 + roll(roll(2) ? 4 : 200), ""),
  (text, at, roll) => spliced(text, at, roll(2), pick(roll, TOKENS)),
  (text, at, roll, other) => spliced(text, at, 0, other.slice(roll(other.length)).slice(0, roll(600))),
  (text, _at, roll) => replaceOne(text, /\d+/g, roll, pick(roll, NUMBERS)),
  (text, _at, roll) => replaceOne(text, /\w+/g, roll, pick(roll, ["", "constructor", "__proto__"])),
  (text, _at, roll) => inLines(text, (lines) => lines.splice(roll(lines.length), 1)),
  (text, _at, roll) => inLines(text, (lines) => lines.splice(roll(lines.length), 0, pick(roll, lines))),
  // Long runs find deep recursion, and patterns whose time grows faster than their input.
  (text, at, roll) => spliced(text, at, 0, longRun(text.slice(at, at + 1 + roll(roll(2) ? 3 : 30)))),
  (text, at, roll) => spliced(text, at, 0, longRun(pick(roll, TOKENS))),
];

/** Gives one member of a JSON text, or of one of its lines, a value of another type. Nothing if it is no JSON. */
function retyped(text, roll) {
  try {
    const top = { value: JSON.parse(text) };
    const places = [];
    JSON.stringify(top, function (key, value) {
      places.push([this, key]);
      return value;
    });
    const [holder, key] = pick(roll, places);
    holder[key] = roll(5) ? pick(roll, VALUES) : undefined;
    return JSON.stringify(top.value, null, text.trim().includes("\n") ? 2 : 0) ?? "";
  } catch {
    if (!/^\{.*\}\n\{/.test(text)) return undefined;
    return inLines(text, (lines) => {
      const at = roll(lines.length);
      lines[at] = retyped(lines[at], roll) ?? "";
    });
  }
}

/** `text` after one to three changes, which may take pieces from `other`. */
export function damage(text, other, roll) {
  const asJson = roll(3) > 0 ? retyped(text, roll) : undefined;
  if (asJson !== undefined) return asJson;
  let result = text;
  for (let left = 1 + roll(3); left > 0; left--) result = pick(roll, CHANGES)(result, roll(result.length), roll, other);
  return result;
}
