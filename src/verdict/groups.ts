import { remember } from "../model/remember.ts";
import type { Category } from "./category.ts";
import type { FailedTest } from "./failed-test.ts";
import { shortened, signerOf } from "./signature.ts";

export interface Group {
  signature: string;
  category: Category;
  failures: FailedTest[];
}

/** How a failure's message was read. */
export type Read = (failure: FailedTest) => { statement: string; cause: { category: Category } };

/** The failures by cause, largest group first. */
export function groupFailures(failures: readonly FailedTest[], read: Read): Group[] {
  const groups: Group[] = [];
  const inCategory = remember((category: Category) => ({
    signer: remember((statement) => signerOf(statement, category)),
    bySignature: remember((signature) => {
      const group: Group = { signature: shortened(signature), category, failures: [] };
      groups.push(group);
      return group;
    }),
  }));
  for (const failure of failures) {
    const { statement, cause } = read(failure);
    const { signer, bySignature } = inCategory(cause.category);
    bySignature(signer(statement)(failure.message)).failures.push(failure);
  }
  return groups.sort((a, b) => b.failures.length - a.failures.length || (a.signature < b.signature ? -1 : 1));
}
