import { sectioned } from "./sections.ts";

export const goose = sectioned(/^[ \t]*--[ \t]*\+goose[ \t]+up\b/i, /^[ \t]*--[ \t]*\+goose[ \t]+down\b/i);
