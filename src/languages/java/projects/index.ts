import type { Projects } from "../../../model/language.ts";
import { find } from "./builds.ts";
import { sourceOf, testFileFor, testsOf } from "./layout.ts";

export const projects: Projects = { find, testFileFor, testsOf, sourceOf };
