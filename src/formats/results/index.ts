import type { Format } from "../../model/format.ts";
import type { RunEvent } from "../../model/run.ts";

export const RESULT_FORMATS: readonly Format<RunEvent>[] = [];
