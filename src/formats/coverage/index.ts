import type { FileCoverage } from "../../model/coverage.ts";
import type { Format } from "../../model/format.ts";
import { goProfile } from "./go-profile.ts";
import { istanbul } from "./istanbul.ts";
import { lcov } from "./lcov.ts";

export const COVERAGE_FORMATS: readonly Format<FileCoverage>[] = [istanbul, lcov, goProfile];
