import type { Place } from "../model/run.ts";
import type { Step, Trace } from "./trace.ts";

export interface Moment {
  step?: Step;
  time: number;
}

export interface Failure extends Moment, Place {
  message: string;
}

const OUT_OF_TIME = /^(?:Test timeout of|".{1,20}" hook timeout of|Fixture ".{1,200}" timeout of|Tearing down )/;
const STOPPED = /Test timeout of|Test ended|has been closed/;

/** What ended the test. An error that the test caught, or that a later poll got over, is not it. */
export function failureOf({ steps, errors, hasRunner, duration }: Trace): Failure | undefined {
  const [first] = errors;
  if (!first) {
    const last = steps.findLast((step) => !step.isGroup && (step.error || step.end === undefined));
    const isFinal = !hasRunner || STOPPED.test(last?.error ?? "");
    return last && isFinal ? inStep(last, last.error ?? "It had not ended when the trace did.", duration) : undefined;
  }
  if (OUT_OF_TIME.test(first.message)) {
    // Such a step ends only when the teardown closes its page, so the time is that of the runner's error.
    const cutOff = ({ start, end, error = "" }: Step): boolean =>
      start <= first.time && (end === undefined || STOPPED.test(error));
    const step = steps.findLast(cutOff);
    if (step) return inStep(step, first.message, duration);
  }
  const threw = ({ error, start }: Step): boolean =>
    error !== undefined && start <= first.time && (first.message.includes(error) || error.includes(first.message));
  const step = steps.findLast(threw);
  return step
    ? { ...inStep(step, first.message, duration), ...(first.file ? { file: first.file, line: first.line } : {}) }
    : first;
}

function inStep(step: Step, message: string, duration: number): Failure {
  return { step, message, time: step.end ?? duration, file: step.file, line: step.line };
}

/** The moment that the views describe: the failure, or else the end of the test's last step. */
export function momentOf(trace: Trace): Moment {
  const step = trace.steps.findLast(({ method }) => method !== undefined && method !== "close");
  return failureOf(trace) ?? { step, time: step?.end ?? trace.duration };
}

/** The action that had last begun by that time. Assertions only watch what it set off. */
export function actionAt({ steps }: Trace, time: number): Step | undefined {
  return steps.findLast(({ start, method = "expect" }) => method !== "expect" && start <= time);
}
