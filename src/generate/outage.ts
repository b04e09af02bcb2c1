import { causeOf, statementOf } from "../verdict/category.ts";

/** Where a run failed for want of a service, a clause that says so. Such a failure says nothing about the test. */
export function outageIn(message: string): string | undefined {
  const { category, sign } = causeOf(statementOf(message));
  if (category !== "network" || /disk/.test(sign ?? "")) return undefined;
  return `could not be verified, because a service that the test set-up needs is down or outside the sandbox (${sign})`;
}
