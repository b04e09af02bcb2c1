import type { AnyFormat } from "../../../model/format.ts";
import type { RunEvent } from "../../../model/run.ts";

export const formats: readonly AnyFormat<RunEvent>[] = [];
