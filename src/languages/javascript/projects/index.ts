import type { Projects } from "../../../model/language.ts";
import { staleBuild } from "./built.ts";
import { find } from "./find.ts";
import { testFileFor, testsOf } from "./layout.ts";
import { unmeasured } from "./unmeasured.ts";

export const projects: Projects = { find, testFileFor, testsOf, unmeasured, staleBuild };
