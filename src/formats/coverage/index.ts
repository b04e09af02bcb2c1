import type { FileCoverage } from "../../model/coverage.ts";
import type { Format } from "../../model/format.ts";
import { clover } from "./clover.ts";
import { cobertura } from "./cobertura.ts";
import { coveragePy } from "./coverage-py.ts";
import { goProfile } from "./go-profile.ts";
import { istanbul } from "./istanbul.ts";
import { jacoco } from "./jacoco.ts";
import { lcov } from "./lcov.ts";

export const COVERAGE_FORMATS: readonly Format<FileCoverage>[] = [
  jacoco,
  clover,
  cobertura,
  istanbul,
  coveragePy,
  lcov,
  goProfile,
];
