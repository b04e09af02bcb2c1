import type { Case } from "../model/case.ts";
import type { Api } from "../model/generator.ts";
import { childrenOf, type Value } from "../model/value.ts";
import { paramsOf } from "./cases.ts";
import { isOdd, paramAt } from "./shapes.ts";

const STEP_COST = 4;
const ODD_COST = 5;

/** How hard a case is on its reader. Ordinary values cost less than empty, odd or long ones. */
export function caseCost(api: Api, steps: Case, familiar: ReadonlyMap<string, number>): number {
  const costOf = (value: Value): number =>
    ownCost(value, api, familiar) + childrenOf(value).reduce((sum, child) => sum + costOf(child), 0);
  let total = 0;
  for (const { op, args } of steps) {
    total += STEP_COST;
    for (const [index, arg] of args.entries()) {
      total += costOf(arg) + (isOdd(paramAt(paramsOf(api, op), index)?.shape, arg) ? ODD_COST : 0);
    }
  }
  return total;
}

function ownCost(value: Value, api: Api, familiar: ReadonlyMap<string, number>): number {
  switch (value.t) {
    case "int":
      return numberCost(value.v) + (api.hasExoticIntegers ? 1 : -0.05);
    case "float":
      return numberCost(value.v);
    case "str":
      return textCost(value.v, familiar);
    case "unit":
    case "null":
      return 3;
    case "bool":
      return 1.5;
    case "list":
      return new Set(value.items.map((item) => item.t)).size > 1 ? 4 : 1;
    case "callback":
      return value.does === "throws" ? 5 : value.does === "returns" ? 2.5 : 2;
    default:
      return 1;
  }
}

function numberCost(text: string): number {
  const number = Number(text);
  if (!Number.isFinite(number)) return 5;
  if (number === 0) return text === "-0" ? 5 : 1.3;
  const digits = text.replace(/e.*|\D/g, "").replace(/^0+|0+$/g, "").length;
  const size = Math.abs(Math.log10(Math.abs(number)));
  return 0.7 + 0.3 * digits + 0.15 * size + (number < 0 ? 0.5 : 0) + (Number.isInteger(number) ? 0 : 0.5);
}

function textCost(text: string, familiar: ReadonlyMap<string, number>): number {
  if (text === "") return 2;
  const known = familiar.get(text);
  if (known !== undefined) return known + Math.abs(text.length - 3) / 25;
  const odd = text.replace(/[a-z0-9]/g, "").length + 2 * text.replace(/[\n -~]/g, "").length;
  return 2 + text.length / 6 + odd / 4;
}
