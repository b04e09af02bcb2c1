import type { AnyFormat } from "../../model/format.ts";
import type { RunEvent } from "../../model/run.ts";
import { tap } from "./tap.ts";

export const RESULT_FORMATS: readonly AnyFormat<RunEvent>[] = [tap];
