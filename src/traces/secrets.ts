import { stripVTControlCharacters } from "node:util";
import { escapeRegex } from "../model/text.ts";
import type { Header } from "./trace.ts";

export const MASK = "***";

const SECRET_PART =
  /passw(?:or)?d|passphrase|passcode|secret|token(?!s|iz)|credential|cookie|authori[sz]ation|signature|csrf|xsrf|(?:api|access|private)[-_ ]?key|sess(?:ion)?[-_]?id|card[-_ ]?number/i;
const SECRET_WORD = /(?:^|[^a-z])(?:pass|pwd?|auth|session|sid|jwt|otp|pin|sig|cvv|cvc|ssn)(?![a-z])/;
/** Secret in an address, and too common to be so anywhere else. */
const SECRET_PARAMETER = /^(?:key|code|ticket|state|nonce)$/i;

export function isSecretName(name: string): boolean {
  return SECRET_PART.test(name) || SECRET_WORD.test(name.replace(/([a-z])([A-Z])/g, "$1 $2").toLowerCase());
}

/** Each matches what comes before a value, with its name in a group. The second pattern matches the value. */
const NAMED: readonly (readonly [RegExp, RegExp])[] = [
  // JSON and printed objects, also inside a quoted string.
  [/(?<![\w.-])([\w.-]{1,60})\\?["']? ?[:=] {0,4}\[?\\"/g, /(?:(?!\\").){1,4000}/y],
  [/(?<![\w.-])([\w.-]{1,60})["']? ?[:=] {0,4}\[?"/g, /(?:[^"\\\n]|\\.){1,4000}/y],
  [/(?<![\w.-])([\w.-]{1,60})["']? ?[:=] {0,4}\[?'/g, /[^'\n]{1,4000}/y],
  [/"([\w.-]{1,60})": ?/g, /\d{3,40}/y],
  // Addresses and forms.
  [/(?<![\w.%[\]-])([\w.%[\]-]{1,60})=/g, /[^\s&#;"'<>\\]{1,4000}/y],
  [/(?<![\w-])([\w-]{1,60})%3D/gi, /(?:(?!%26)[^\s&#"'<>\\]){1,4000}/y],
  // Multipart forms and XML.
  [/name="([^"\n]{1,60})"\r?\n\r?\n/g, /[^\r\n]{1,4000}/y],
  [/<([\w:-]{1,60})>/g, /[^<]{1,4000}(?=<\/)/y],
  // Headers, as in the log of an API call, and the browser's preview of an object.
  [/^[ -]{0,20}([\w]{1,30}-[\w-]{1,40}|authorization|cookie): /gim, /[^\n]{1,8000}/y],
  [/[{,] ?(\w{1,60}): /g, /[^\s"'{[,}][^\n,}]{0,4000}(?=[,}])/y],
];

/** Secrets that show by their form. The first group stays. */
const SHAPED: readonly RegExp[] = [
  /(:\/\/[^\s/:@]{0,200}:)[^\s/@]{1,500}(?=@)/g,
  /(\b(?:Bearer|Basic) )(?=[a-z]{0,200}[\dA-Z_.=-][\w.~+/=-]{5})[\w.~+/=-]{8,}/g,
  /()(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/g,
  /()\b(?:[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[abps]-|sk-|AKIA|AIza)[\w-]{16,}/g,
];

/** From this length on, a known secret is masked even inside a longer word. */
const DISTINCT_LENGTH = 8;
const MAX_KNOWN = 5000;

/** Masks values that are secret by their name or form, and those that the trace showed to be secret anywhere in it. */
export class Secrets {
  private readonly known = new Set<string>();
  private pattern?: RegExp;

  /** A value that is surely secret, however plain it looks. */
  add(value: string): void {
    if (value.trim() === "") return;
    const json = JSON.stringify(value).slice(1, -1);
    const form = new URLSearchParams({ v: value }).toString().slice(2);
    // Half a surrogate pair cannot be encoded, and a round trip through bytes replaces it.
    const escaped = encodeURIComponent(Buffer.from(value).toString());
    for (const spelling of [value, json, form, escaped]) this.known.add(spelling);
    this.pattern = undefined;
  }

  /** Remembers the values that `text` names as secret. */
  learn(text: string): void {
    maskNamed(text, (value) => this.addIfDistinct(value));
  }

  learnHeaders(headers: readonly Header[]): void {
    for (const { name, value } of headers) {
      if (/cookie$/i.test(name)) {
        const pairs = /^set-/i.test(name) ? value.split("\n").map((one) => one.split(";", 1).join()) : value.split(";");
        for (const pair of pairs) this.addIfDistinct(pair.slice(pair.indexOf("=") + 1));
      } else if (isSecretName(name)) this.addIfDistinct(value.slice(value.indexOf(" ") + 1));
    }
  }

  /** Comes before any cutting, which would leave half a secret that nothing matches. */
  readonly mask = (text: string): string => {
    const plain = stripVTControlCharacters(text);
    if (this.known.size === 0) return maskEvident(plain);
    // A password such as "secret" waits, since masking it first would hide the names that mark other secrets.
    const pattern = this.knownPattern();
    const rest = plain.replace(pattern, (found) => (/^\w+$/.test(found) && isSecretName(found) ? found : MASK));
    return maskEvident(rest).replace(pattern, MASK);
  };

  maskHeader({ name, value }: Header): Header {
    return { name, value: isSecretName(name) && !/^access-control-/i.test(name) ? MASK : this.mask(value) };
  }

  private knownPattern(): RegExp {
    this.pattern ??= new RegExp(
      [...this.known]
        .sort((a, b) => b.length - a.length)
        .map(patternOf)
        .join("|"),
      "g",
    );
    return this.pattern;
  }

  /** A cookie such as `theme=standard` must not blank that word everywhere. */
  private addIfDistinct(value: string): void {
    const isDistinct = value.length >= DISTINCT_LENGTH && !/^[A-Za-z][a-z ]{0,15}$/.test(value);
    if (isDistinct && !this.known.has(value) && this.known.size < MAX_KNOWN) this.add(value);
  }
}

function patternOf(secret: string): string {
  const text = escapeRegex(secret.slice(0, 4000));
  if (secret.length >= DISTINCT_LENGTH) return text;
  return secret.length > 3 ? `(?<!\\w)${text}(?!\\w)` : `(?<=["'])${text}(?=["'])`;
}

function maskEvident(text: string): string {
  return SHAPED.reduce((rest, shape) => rest.replace(shape, `$1${MASK}`), maskNamed(text));
}

function maskNamed(whole: string, found?: (value: string) => void): string {
  return NAMED.reduce((text, [lead, valuePattern]) => {
    let masked = "";
    let done = 0;
    for (const { 0: before, 1: name = "", index } of text.matchAll(lead)) {
      const isParameter = /[?&#]/.test(text.charAt(index - 1)) && SECRET_PARAMETER.test(name);
      if (index < done || !(isParameter || isSecretName(name))) continue;
      const at = index + before.length;
      valuePattern.lastIndex = at;
      const value = valuePattern.exec(text)?.[0];
      if (!value) continue;
      found?.(value);
      masked += text.slice(done, at) + MASK;
      done = at + value.length;
    }
    return masked + text.slice(done);
  }, whole);
}
