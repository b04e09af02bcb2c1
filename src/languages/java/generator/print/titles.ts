import type { PlannedTest } from "../../../../model/generator.ts";
import type { Value } from "../../../../model/value.ts";
import type { Catalogue } from "../catalogue.ts";
import { PAGE } from "../shapes.ts";
import { OPTIONAL } from "../types.ts";
import { behavioursIn, fieldsOf } from "./mocks.ts";
import { responseIn } from "./request.ts";

/**
 * The test of a component, named by its method, its response or effect, and what its stubs do. The branch that it
 * takes is named only to tell it from another of `all`.
 */
export function titled(test: PlannedTest, all: readonly PlannedTest[], catalogue: Catalogue): PlannedTest {
  const callee = catalogue.callees[test.steps[0]?.op.target ?? -1];
  if (!callee?.isWired || test.isNamedByCaller) return test;
  const title = titleOf(test, catalogue);
  const hasTwin = all.some((one) => one !== test && one.group === test.group && titleOf(one, catalogue) === title);
  const name = hasTwin
    ? title + detailOf(test, catalogue).replace(/^ when/, title.includes(" when ") ? " and" : "$&")
    : title;
  return { ...test, group: callee.member?.name ?? test.group, name };
}

/** The branch that it takes, else its plain arguments, else how much a stub finds. */
function detailOf(test: PlannedTest, { callees, application }: Catalogue): string {
  const isRoute = callees[test.steps[0]?.op.target ?? -1]?.route !== undefined;
  const branch = (isRoute ? / when .*/s : / when .*| for [^{[]*$/s).exec(test.name)?.[0];
  if (branch) return plainly(branch);
  for (const [{ member }, stub] of behavioursIn(test, application?.component.slots ?? [])) {
    const found = stub.value?.t === "variant" && stub.value.type === PAGE ? stub.value.items[0] : stub.value;
    if (found?.t === "list") return ` when ${member.name} finds ${["none", "one"][found.items.length] ?? "several"}`;
  }
  return "";
}

function titleOf(test: PlannedTest, { callees, application }: Catalogue): string {
  const slots = application?.component.slots ?? [];
  const calls = test.facts.filter(({ about, weak }) => about === "calls" && !weak);
  const effect = slots[calls[0]?.index ?? -1]?.member.name;
  const [error] = fieldsOf(test.facts.filter(({ about }) => about === "error")).map(([, value]) => value);
  const response = callees[test.steps[0]?.op.target ?? -1]?.route && responseIn(test.facts);
  const outcome =
    (error?.t === "str" && `throws ${error.v.replace(/(?<=\p{Ll}\p{Lu}\p{Ll}{1,20})Exception$/u, "")}`) ||
    (response === "redirects" && effect && `calls ${effect} and redirects`) ||
    response ||
    (effect && `calls ${effect}`) ||
    test.name.replace(/ (?:for|when) .*/s, "");
  const [state = ""] = behavioursIn(test, slots).flatMap(([{ member }, stub]) => {
    const words = stateOf(stub);
    return words ? ` when ${member.name} ${words}` : [];
  });
  return outcome + state;
}

function stateOf({ does, value }: Value & { t: "callback" }): string | undefined {
  if (does === "throws") return "fails";
  if (value?.t === "variant" && value.type === OPTIONAL && value.name === "empty") return "is empty";
  return value?.t === "bool" ? `is ${value.v}` : undefined;
}

function plainly(condition: string): string {
  return condition
    .replace(/Objects\.equals\(([^,]{1,80}), (.{1,80})\) is (true|false)$/, (_, a, b, holds) =>
      holds === "true" ? `${a} is ${b}` : `${a} is not ${b}`,
    )
    .replace(/\(\) is true$/, "");
}
