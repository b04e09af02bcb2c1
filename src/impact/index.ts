export { type Affected, type AffectedTest, affectedTests, type Question } from "./affected.ts";
export type { Base } from "./base.ts";
export { type Change, type ChangeOptions, findChange } from "./change.ts";
export { type Batch, batchesOf, commandsFor, someOf } from "./commands.ts";
