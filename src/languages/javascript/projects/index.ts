import type { Projects } from "../../../model/language.ts";
import { find } from "./find.ts";
import { testFileFor, testsOf } from "./layout.ts";

export const projects: Projects = { find, testFileFor, testsOf };
