import type { Runner } from "../../../model/run.ts";

export const runners: readonly Runner[] = [];
