import { COVERAGE_FORMATS } from "../formats/coverage/index.ts";
import { RESULT_FORMATS } from "../formats/results/index.ts";
import { go } from "../languages/go/index.ts";
import { java } from "../languages/java/index.ts";
import { javascript } from "../languages/javascript/index.ts";
import { python } from "../languages/python/index.ts";
import { rust } from "../languages/rust/index.ts";
import type { Plugins } from "../model/context.ts";

export const PLUGINS: Plugins = {
  languages: [javascript, go, python, java, rust],
  resultFormats: RESULT_FORMATS,
  coverageFormats: COVERAGE_FORMATS,
};
