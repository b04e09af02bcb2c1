export { type Stage, type StageRun, type Stages, withStages } from "../../run/stage/index.ts";
export { bisect, type Culprit, type Judge, type Judgement, type Span } from "./bisect.ts";
