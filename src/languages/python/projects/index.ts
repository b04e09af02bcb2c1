import type { Projects } from "../../../model/language.ts";
import { find, isBare } from "./find.ts";
import { sourceOf, testFileFor, testsOf } from "./layout.ts";

export const projects: Projects = { find, isBare, testFileFor, testsOf, sourceOf };
