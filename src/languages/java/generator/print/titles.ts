import type { PlannedTest } from "../../../../model/generator.ts";
import type { Value } from "../../../../model/value.ts";
import type { Catalogue } from "../catalogue.ts";
import { fieldsOf } from "./mocks.ts";
import { responseIn } from "./request.ts";

/** The test of a component, named by its method, its response or effect, and what its stubs do. */
export function titled(test: PlannedTest, { callees, application }: Catalogue): PlannedTest {
  const [step] = test.steps;
  const callee = callees[step?.op.target ?? -1];
  if (!step || !callee?.isWired || test.isNamedByCaller) return test;
  const calls = test.facts.filter(({ about, weak }) => about === "calls" && !weak);
  const effect = application?.component.slots[calls[0]?.index ?? -1]?.member.name;
  const [error] = fieldsOf(test.facts.filter(({ about }) => about === "error")).map(([, value]) => value);
  const outcome =
    (error?.t === "str" && `throws ${error.v}`) ||
    (callee.route && responseIn(test.facts)) ||
    (effect && `calls ${effect}`) ||
    test.name.replace(/ (?:for|when) .*/s, "");
  const stubs = step.args.at(-1);
  const states = (stubs?.t === "record" ? stubs.fields : []).flatMap(([name, stub]) => {
    const state = stateOf(stub);
    return state ? `when ${name.replace(/^.*\.|#.*/g, "")} ${state}` : [];
  });
  const condition = states[0] ?? / (when .*)/s.exec(test.name)?.[1] ?? "";
  return { ...test, group: callee.member?.name ?? test.group, name: `${outcome} ${condition}` };
}

function stateOf(stub: Value): string | undefined {
  if (stub.t !== "callback") return undefined;
  if (stub.does === "throws") return "fails";
  return stub.value?.t === "bool" ? `is ${stub.value.v}` : undefined;
}
