import type { Projects } from "../../../model/language.ts";
import { staleBuild } from "./built.ts";
import { isBare } from "./detect.ts";
import { find } from "./find.ts";
import { testFileFor, testsOf } from "./layout.ts";
import { unmeasured } from "./unmeasured.ts";

export const projects: Projects = { find, isBare, testFileFor, testsOf, unmeasured, staleBuild };
