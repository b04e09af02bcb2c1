import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { outputOf, run } from "../../generate/command.js";
import * as python from "../../generate/python.js";
import { editBetween, offsetsIn, outcomeOf, runBounded } from "./shared.js";

export const TOOL = "Cosmic Ray";
export const ERASING = ["ExceptionReplacer", "RemoveDecorator", "ZeroIterationForLoop"];

/** The environment has a plug-in that shuffles tests, which the libraries do not ask for. */
function inOrder(project) {
  appendFileSync(join(project.root, "pytest.ini"), "addopts = -p no:randomly\n");
  return project;
}

export const prepare = (subject, root) => inOrder(python.prepare(subject, root));
export const prepareOwn = (subject, root) => inOrder(python.prepareOwn(subject, root));

/** Cosmic Ray has a class for each pair of tokens, such as ReplaceBinaryOperator_Add_Sub. They count as one. */
export function mutants({ root, python: program }, file) {
  const at = offsetsIn(readFileSync(join(root, file), "utf8"));
  const listed = JSON.parse(outputOf(program, [python.MUTANTS, join(root, file), "--edits"], root));
  return listed.map(({ operator, position: [line, column], original, text }) => ({
    operator: operator.replace(/^core\/|_.*/g, ""),
    ...editBetween(original, text, at(line - 1, column)),
  }));
}

export function trial(project, { file }, limitMs) {
  const compiled = run(project.python, ["-m", "ast", file], project.root);
  return compiled.status === 0 ? suite(project, limitMs) : "unbuilt";
}

export function suite({ root, python: program, env }, limitMs) {
  return outcomeOf(
    runBounded(program, ["-m", "pytest", "-qx", "-p", "no:cacheprovider"], root, { env, limitMs }),
    false,
  );
}
