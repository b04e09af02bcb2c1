import { sectioned } from "./sections.ts";

export const dbmate = sectioned(/^--[ \t]*migrate:up\b/i, /^--[ \t]*migrate:down\b/i);
