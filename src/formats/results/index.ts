import type { AnyFormat } from "../../model/format.ts";
import type { RunEvent } from "../../model/run.ts";
import { junitXml } from "./junit-xml.ts";
import { tap } from "./tap.ts";

export const RESULT_FORMATS: readonly AnyFormat<RunEvent>[] = [junitXml, tap];
