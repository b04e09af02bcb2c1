import { parse, stringify, TomlError } from "smol-toml";
import { messageOf, UserError } from "../../model/errors.ts";
import { lineEndOf, SERVER_NAME, type Syntax } from "./client.ts";

export const toml: Syntax = {
  hasVariables: false,
  parse(text, origin) {
    try {
      return parse(text, { integersAsBigInt: "asNeeded" });
    } catch (error) {
      const what = messageOf(error).split("\n")[0]?.replace("Invalid TOML document: ", "");
      const where = error instanceof TomlError ? ` on line ${error.line}` : "";
      throw new UserError(`${origin} is not TOML: ${what}${where}.`);
    }
  },
  add(text, key, { entry }, origin) {
    const gap = text === "" ? "" : text.endsWith("\n") ? "\n" : "\n\n";
    const table = stringify({ [key]: { [SERVER_NAME]: entry } }).trim();
    const result = text + `${gap}${table}\n`.replaceAll("\n", lineEndOf(text));
    try {
      if (!Array.isArray(toml.parse(result, origin)[key])) return result;
    } catch {
      // TOML closes a table that is written in braces.
    }
    throw new UserError(`${origin} writes ${key} in a form that a [${key}.${SERVER_NAME}] table cannot follow.`);
  },
};
