import type { Fact, Step } from "../../model/case.ts";
import type { Subject } from "../../model/generator.ts";
import type { Choice } from "../../search/select.ts";

/** A chosen case, as its name sees it. */
export interface Scene {
  choice: Choice;
  subject: Subject;
  /** The name of the function that it is filed under. */
  group: string;
  /** The call that the test is about. */
  focus: Step;
  /** The call whose outcome is asserted. */
  last: Step;
  error?: Fact;
}

export function sceneOf(choice: Choice, subject: Subject): Scene {
  const { steps, facts } = choice.trial;
  const last = steps.at(-1) as Step;
  const focus = steps.findLast(({ op }) => op.target === choice.about?.target) ?? last;
  const error = facts.find(({ about }) => about === "error");
  return { choice, subject, group: subject.nameOf(focus.op), focus, last, error };
}

/** A call's name without its class, or the underscores of a special method. */
export function calleeOf({ op }: Step, subject: Subject): string {
  const name = op.path.at(-1) ?? subject.api.targets[op.target]?.name ?? "";
  return /^__(\w+)__$/.exec(name)?.[1] ?? (/^[\w$]+$/.test(name) ? name : "call");
}
