import type { FileCoverage } from "../../model/coverage.ts";
import type { Format } from "../../model/format.ts";

export const COVERAGE_FORMATS: readonly Format<FileCoverage>[] = [];
