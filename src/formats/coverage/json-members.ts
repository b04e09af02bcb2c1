import { messageOf, UserError } from "../../model/errors.ts";
import type { Reader } from "../../model/format.ts";
import { clip } from "../../model/text.ts";

const MAX_MEMBER_CHARACTERS = 400 * 1024 * 1024;
const MAX_DEPTH = 1000;
const [SPACE, QUOTE, COMMA, OPEN_LIST, BACKSLASH, CLOSE_LIST, OPEN, CLOSE] = [32, 34, 44, 91, 92, 93, 123, 125];

/**
 * Reads a JSON object one member at a time, so that memory holds one file's record and not the whole report.
 * Objects that follow one another, as in reports joined with `cat`, are all read.
 */
export function readMembers(format: string, take: (key: string, value: unknown) => void): Reader {
  const broken = (why: string): UserError => new UserError(`The ${format} report ${why}.`, "Write the report again.");
  let member = "";
  let depth = 0;
  let inString = false;
  let escaped = false;

  const finish = (text: string): void => {
    let parsed: object;
    try {
      parsed = JSON.parse(`{${text}}`);
    } catch (error) {
      throw broken(`is not valid JSON: ${clip(messageOf(error), 200)}`);
    }
    for (const [key, value] of Object.entries(parsed)) take(key, value);
  };

  return {
    write(chunk: string): void {
      let start = 0;
      for (let at = 0; at < chunk.length; at++) {
        const code = chunk.charCodeAt(at);
        if (inString) {
          inString = escaped || code !== QUOTE;
          escaped = !escaped && code === BACKSLASH;
        } else if (depth === 0) {
          if (code !== OPEN && code > SPACE) throw broken("has text outside its JSON object");
          if (code === OPEN) depth = 1;
          start = at + 1;
        } else if (depth === 1 && (code === COMMA || code === CLOSE)) {
          finish(member + chunk.slice(start, at));
          member = "";
          start = at + 1;
          if (code === CLOSE) depth = 0;
        } else if (code === QUOTE) inString = true;
        else if (code === CLOSE || code === CLOSE_LIST) {
          if (--depth === 0) throw broken("is not valid JSON: a bracket closes nothing");
        } else if ((code === OPEN || code === OPEN_LIST) && ++depth > MAX_DEPTH) {
          throw broken(`is nested deeper than the limit of ${MAX_DEPTH} levels`);
        }
      }
      member += chunk.slice(start);
      if (member.length > MAX_MEMBER_CHARACTERS) throw broken("has a record larger than the limit of 400 MB");
    },
    end(): void {
      if (depth > 0) throw broken("is cut short");
    },
  };
}
