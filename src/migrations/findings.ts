import { clip } from "../model/text.ts";
import type { Effect } from "./change.ts";

export interface Finding {
  file: string;
  line: number;
  operation: string;
  /** What happens to the previous release, and the safe steps. */
  reason: string;
  blocks: boolean;
}

export type Harm = Exclude<Effect, { kind: "create-table" | "create-schema" | "copy" }>;
type Description = Pick<Finding, "operation" | "reason" | "blocks">;

export const UNPARSED = "UNPARSED";

const blocker = (operation: string, reason: string): Description => ({ operation, reason, blocks: true });
const warning = (operation: string, reason: string): Description => ({ operation, reason, blocks: false });
const DROP_LATER = "Ship code that no longer uses it first, and drop it in a later release.";

export function explain(harm: Harm): Description {
  if (harm.kind === "unread") {
    return warning(
      UNPARSED,
      `${clip(harm.why, 300)} Check by hand that it drops, renames, retypes and empties nothing.`,
    );
  }
  if (harm.kind === "drop-schema") {
    return blocker("DROP SCHEMA", `Drops ${harm.schema} with all its tables. ${DROP_LATER}`);
  }
  const column = "column" in harm ? `.${typeof harm.column === "string" ? harm.column : harm.column.name}` : "";
  const name = clip(harm.table + column, 200);
  switch (harm.kind) {
    case "drop-table":
      return blocker("DROP TABLE", `Drops ${name} and its rows. ${DROP_LATER}`);
    case "drop-column":
      return blocker("DROP COLUMN", `Drops ${name} and its values. ${DROP_LATER}`);
    case "truncate":
    case "delete":
      return blocker(
        harm.kind.toUpperCase(),
        `Removes rows of ${name} that a rollback cannot bring back. Copy them to an archive table, and remove them in a later release.`,
      );
    case "retype":
    case "modify":
      return blocker(
        harm.kind === "retype" ? "ALTER COLUMN TYPE" : "MODIFY COLUMN",
        `Redefines ${name}, which the old code may then misread. Add a new column, write to both, backfill, switch reads, and drop the old one in a later release.`,
      );
    case "rename-table":
      return blocker(
        "RENAME TABLE",
        `The old code knows ${name}, not ${harm.to}. Create the new name as a view, move the code to it, and rename in a later release.`,
      );
    case "rename-column":
      return blocker(
        "RENAME COLUMN",
        `The old code knows ${name}, not ${harm.to}. Add the new column, write to both, backfill, and drop the old one in a later release.`,
      );
    case "set-not-null":
      return warning(
        "SET NOT NULL",
        `The old code fails if it writes NULL to ${name}. Ship code that always fills it, backfill, and add the constraint in a later release.`,
      );
    case "add-column":
      return warning(
        "ADD COLUMN NOT NULL",
        `The old code's inserts leave out ${name}, and will fail. Give it a database default, or add it nullable and require it in a later release.`,
      );
  }
}
