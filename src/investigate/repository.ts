// What git and the test history say about the change that is checked out.
import { checkoutOf, type History, type Judged, lastGreenCommit, readHistory } from "../history/index.ts";
import { type Affected, affectedTests, type Change, type ChangeOptions, findChange } from "../impact/index.ts";
import type { Context } from "../model/context.ts";
import { messageOf, UserError } from "../model/errors.ts";
import { statNamed } from "../system/files.ts";
import { Git } from "../system/git.ts";

const LINEAGE = 1000;
const TRUNKS = new Set(["main", "master", "trunk", "develop"]);

/** A repository under judgement. A history that cannot be read excuses nothing, so it costs a note and no more. */
export class Inquiry {
  readonly folder: string;
  readonly change: Change;
  /** Also on a detached HEAD, where CI names it. */
  readonly branch?: string;
  readonly notes: Set<string>;
  private context: Context;

  private constructor(
    folder: string,
    change: Change,
    branch: string | undefined,
    notes: Set<string>,
    context: Context,
  ) {
    this.folder = folder;
    this.change = change;
    this.branch = branch;
    this.notes = notes;
    this.context = context;
  }

  static async open(folder: string, options: Omit<ChangeOptions, "lastGreen">, context: Context): Promise<Inquiry> {
    if (!(await statNamed(folder)).isDirectory()) throw new UserError(`${folder} is a file.`, "Name the repository.");
    const notes = new Set<string>();
    const branch = (await checkoutOf(folder, context))?.branch;
    const lastGreen = async (head: string): Promise<string | undefined> =>
      branch && consult(folder, notes, context, (history) => lastGreenCommit(history, branch, [head]));
    return new Inquiry(folder, await findChange(folder, { ...options, lastGreen }, context), branch, notes, context);
  }

  /** Gives later questions another deadline. */
  allow(context: Context): void {
    this.context = context;
  }

  /** Nothing where the change is not known. */
  async affected(): Promise<Affected | undefined> {
    const { folder, change } = this;
    return change.unknown ? undefined : affectedTests({ folder, change }, this.context);
  }

  consult<T>(work: (history: History) => Promise<T>): Promise<T | undefined> {
    return consult(this.folder, this.notes, this.context, work);
  }

  /** The base and the latest commits before it. */
  async lineage(): Promise<string[]> {
    const tip = this.change.base?.commit ?? this.change.head;
    const listed = tip && (await new Git(this.folder, this.context).run("rev-list", `--max-count=${LINEAGE}`, tip));
    return listed?.split("\n").filter(Boolean) ?? [];
  }

  /** The runs that belong to the change, and so cannot excuse it. On the default branch, those since the base. */
  async judged(): Promise<Judged> {
    const { base, head, isDirty } = this.change;
    const own = base && head ? await new Git(this.folder, this.context).run("rev-list", `${base.commit}..${head}`) : "";
    const isTrunk = TRUNKS.has(this.branch ?? "") || base?.how === "release-tag" || base?.how === "last-green";
    return {
      branch: isTrunk ? undefined : this.branch,
      commits: own.split("\n").filter(Boolean),
      editedCommit: isDirty ? head : undefined,
    };
  }
}

async function consult<T>(
  folder: string,
  notes: Set<string>,
  context: Context,
  work: (history: History) => Promise<T>,
): Promise<T | undefined> {
  try {
    return await readHistory(folder, context, work);
  } catch (error) {
    context.signal.throwIfAborted();
    notes.add(`The test history was not consulted. ${messageOf(error)}`);
    return undefined;
  }
}
