import type { AnyFormat } from "../../model/format.ts";
import type { RunEvent } from "../../model/run.ts";
import { ctrf } from "./ctrf.ts";
import { junitXml } from "./junit-xml.ts";
import { tap } from "./tap.ts";
import { trx } from "./trx.ts";

export const RESULT_FORMATS: readonly AnyFormat<RunEvent>[] = [junitXml, trx, ctrf, tap];
