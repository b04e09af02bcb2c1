/**
 * What differs between two failures of one cause, and the word that stands for it. Earlier rules go first. A slow
 * pattern has a `sign`: something that every text with a match holds, and that is far quicker to look for.
 */
type Rule = readonly [pattern: RegExp, stand: string | ((found: string) => string), sign?: RegExp];

const CLOCK = String.raw`\d\d?:\d\d:\d\d(?:[.,]\d{1,9})?`;
const UNIT = "(?:[nµμum]?s|(?:nano|micro|milli)?sec(?:ond)?s?|millis|min(?:ute)?s?)";
const HEX = "[0-9a-f]{1,4}";
const THINGS =
  "order|user|account|customer|invoice|item|record|row|job|task|run|request|session|transaction|connection|process|worker|thread|goroutine|pid";
const STATUS_TEXT = "(?:Bad Request|Unauthorized|Forbidden|Conflict|Too Many|Internal Server|Bad Gateway|Service Un)";
const SOURCE_FILE = "[cm]?[jt]sx?|go|py|rs|java|kt";

const ALWAYS: readonly Rule[] = [
  [
    /(?<![\w.-])(?:(?:\/private)?(?:\/var)?\/tmp|(?:\/private)?\/var\/folders|\/dev\/shm|\/home\/runner\/work\/_temp)\/[^\s'"`:,;)\]]*/g,
    "<temp>",
  ],
  [/\b[a-z]:[\\/](?:[^\n:'"]{0,80}?[\\/])?_?te?mp[\\/][^\s'"`:,;)\]]*/gi, "<temp>"],
  [/(?<![\da-f])[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}(?![\da-f])/gi, "<id>", /-\w{4}-/],
  [
    /\b\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d(?::\d\d(?:[.,]\d{1,9})?)?(?:Z| ?[+-]\d\d:?\d\d)?(?: [A-Z]{2,4}T\b| UTC)?(?: m=[+-][\d.]+)?/g,
    "<time>",
  ],
  [
    new RegExp(
      String.raw`\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? [\w ]{5,12} ${CLOCK}(?: [A-Z]{3,4})?(?: ?[+-]?\d{4})?`,
      "g",
    ),
    "<time>",
  ],
  [/\bdatetime\(\d{4}(?:, \d{1,6}){4,6}|\b1[5-9]\d{8}(?:\d{3}){0,3}(?:\.\d+)?\b/g, "<time>"],
  [
    new RegExp(
      String.raw`(?:\b(?:localhost\/)?(?<![\d.])\d{1,3}(?:\.\d{1,3}){3}(?!\.?\d)|\blocalhost\b|\[[\da-f]{0,4}:[\da-f]{0,4}:[\da-f:.]{0,35}\](?=:\d)|(?<![\w:])(?:::1?(?=:\d)|::1\b|(?:${HEX}:){5,7}${HEX}\b|(?=[\da-f]{4}:)(?:${HEX}:){1,6}(?::${HEX}){1,6}\b))(?::\d{1,5}\b|', \d{2,5}\b)?`,
      "gi",
    ),
    "<address>",
    /\.\d|:[\da-f:]|localhost/i,
  ],
  [new RegExp(String.raw`(?<![\w:"'])${CLOCK}\b`, "g"), "<time>"],
  [new RegExp(String.raw`(\.(?:${SOURCE_FILE}))(?::\d+){1,2}\b`, "g"), "$1", /:\d/],
  [
    /(:\/\/[\w.-]{1,100}:|\b(?:tcp|to|ECONN[A-Z]+) [\w.-]{1,100}:|\.[a-z]{2,10}:|\btcp :|\bport[ =:]{1,2})\d{2,5}\b/gi,
    "$1<port>",
    /:\d\d|port/i,
  ],
  [/\b0x[\da-f]{6,}\b|(?<=\b(?:addr|pc|sp|fp)=)0x[\da-f]+|(?<=[\w;]@)[\da-f]{5,8}\b(?!\.)/gi, "<address>", /0x|@/i],
  [new RegExp(String.raw`(?<![\w."'])(?:\d+h)?(?:\d+m(?=\d))?\d[\d,]{0,12}(?:\.\d+)? ?${UNIT}\b`, "g"), "<duration>"],
  [
    /(?<![A-Za-z\d])(?=[A-Za-z]{0,40}\d)[A-Za-z\d]{7,}/g,
    (word) => (isRandom(word) ? "<id>" : word),
    /\d[A-Za-z\d]{3}|[A-Za-z\d]{3}\d/,
  ],
];

/** In an assertion, these small numbers may be the very values compared. */
const OUTSIDE_ASSERTIONS: readonly Rule[] = [
  [/((?:\b|_)(?:id|ID|Id)|[a-z](?:Id|ID))(["']?\)?[ =:#]{1,3}["'(]?)(?=[a-zA-Z_-]{0,20}\d)[\w-]+/g, "$1$2<id>"],
  [new RegExp(String.raw`\b((?:${THINGS})[ _#=:-]{1,2})\d+\b(?! ${STATUS_TEXT})`, "gi"), "$1<id>"],
  [
    /(?<=[a-z]\/)\d+(?![\w.])|(?<= #)\d+\b|\b(?!404 )\d+(?= (?:was )?not found| does not exist)/g,
    "<id>",
    /[/#]\d|not found|not exist/,
  ],
];

/** The text with its ids, times, durations, ports, addresses and temporary paths replaced by `<id>` and the like. */
export function withoutIncidentals(text: string, isAssertion: boolean): string {
  const masked = apply(ALWAYS, text);
  return isAssertion ? masked : apply(OUTSIDE_ASSERTIONS, masked);
}

function apply(rules: readonly Rule[], text: string): string {
  let left = text;
  for (const [pattern, stand, sign] of rules)
    if (!sign || sign.test(left)) left = left.replace(pattern, stand as string);
  return left;
}

/** A hash or a token, and not a name such as `base64url`, `Int32Array` or `sha256sum`. */
function isRandom(word: string): boolean {
  if (!/[a-z]/i.test(word)) return word.length >= 24;
  if (/^[\da-f]+$/i.test(word)) return true;
  const numbers = word.match(/\d+/g)?.length ?? 0;
  return word.length >= 10 && numbers >= 2 && (numbers >= 4 || !/[a-z]{4}/.test(word));
}
