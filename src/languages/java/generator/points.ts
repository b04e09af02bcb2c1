import type { Point } from "../../../model/generator.ts";
import type { Catalogue } from "./catalogue.ts";

/**
 * A point for each method that returns something, which the probe reaches when the result is not null, empty, zero or
 * false. Its mutant loses the result. A getter or a stream has no branch that would ask for such a test.
 * A route that validates has a second, for a request that is turned away.
 */
export function resultPoints({ callees }: Catalogue, points: readonly Point[]): Point[] {
  return callees.flatMap((callee, target): Point[] => {
    const line = points.find((point) => point.target === target)?.line;
    const hasResult = callee?.declaration?.isConstructor === false && callee.returns !== "void";
    const count = Number(hasResult || callee?.route !== undefined) + Number(callee?.route?.validates === true);
    return line ? Array.from({ length: count }, () => ({ line, kind: "difference", target, mutable: true })) : [];
  });
}
