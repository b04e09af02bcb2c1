export { type Affected, type AffectedTest, affectedTests, type Question, untestedNotes } from "./affected.ts";
export type { Base } from "./base.ts";
export { type Change, type ChangeOptions, findChange } from "./change.ts";
export { type Batch, batchesOf, commandsFor, projectOf, someOf } from "./commands.ts";
export { isOutput } from "./kinds.ts";
export { type Reach, reachIn } from "./reach.ts";
