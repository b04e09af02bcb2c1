import type { Source } from "../../../model/language.ts";

export const source: Source = { outline: async () => ({ functions: [] }) };
