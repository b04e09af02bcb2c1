import ts from "typescript";
import type { Target } from "../../../../model/generator.ts";
import { addTo } from "../../../../model/lists.ts";
import { clip } from "../../../../model/text.ts";
import { type FieldShape, float, type Shape, str, UNIT } from "../../../../model/value.ts";
import type { Stubbing } from "../../probe/manifest.ts";
import { isTypeScript, walk } from "../program.ts";
import { HEADROOM, resultShape } from "../services/results.ts";
import type { Describer } from "../targets.ts";
import { union } from "../vocabulary.ts";
import type { Exit, Extent } from "./boundary.ts";
import type { Props } from "./props.ts";

const READ = /^(get|fetch|list|load|find|search)/;
const ACTION = /^(mutate|trigger|refetch|reset|fetch[A-Z]\w*)(Async)?$/;
const STATUS = /^(is(Loading|Pending|Fetching|Error|Success|Mutating)\w*|loading)$/;
const SOME_NOON = Date.UTC(2024, 2, 15, 12);
const RECORDER: Shape = { k: "callback", params: [] };

/** Makes what each stub answers a parameter of the functions that lead to it. */
export class Answers {
  readonly plan: Stubbing = { modules: [], stubs: [], uses: [], keepsOtherMocks: true };
  readonly #checker: ts.TypeChecker;
  readonly #describer: Describer;
  readonly #props: Props;

  constructor(checker: ts.TypeChecker, describer: Describer, props: Props) {
    this.#checker = checker;
    this.#describer = describer;
    this.#props = props;
  }

  supply(target: Target, index: number, { nodes, exits }: Extent): void {
    const calls = new Map<number, Exit[]>();
    for (const exit of exits) {
      const stub = this.#stubFor(exit);
      addTo(calls, stub, exit);
    }
    if (calls.size === 0) return;
    const words = new Set(["id", ...[...nodes].flatMap((node) => node.getText().match(/[\w$]+/g) ?? [])]);
    const [root] = nodes;
    const own = new Set(root?.getSourceFile().text.match(/[\w$]+/g));
    const at = target.params.findLastIndex(({ optional }) => !optional) + 1;
    this.plan.uses[index] = [...calls].map(([stub, found], place) => {
      const [{ kind, call }] = found as [Exit];
      const answer = kind === "hook" ? this.#hookResult(found) : this.#response(found);
      const returns = withOnly(words, own, answer);
      const name = call.expression.getText();
      const shape: Shape = { k: "callback", params: [], returns, async: kind !== "hook" || undefined };
      target.params.splice(at + place, 0, { name, shape, optional: false, stub: "imported" });
      target.collaborators = [...(target.collaborators ?? []), this.#signature(call)];
      return { stub, arg: at + place, field: [], chain: [] };
    });
  }

  #stubFor({ kind, call, from, path }: Exit): number {
    const { modules, stubs } = this.plan;
    let module: number | undefined;
    if (from) {
      const { specifier, file } = from;
      module = modules.findIndex((other) => (other.file ?? other.specifier) === (file ?? specifier));
      if (module < 0) module = modules.push({ specifier, file, isRequired: false, keepsRest: true }) - 1;
    }
    const known = stubs.findIndex((stub) => stub.module === module && `${stub.path}` === `${path}`);
    if (known >= 0) return known;
    const isWatched = kind !== "hook";
    const how = kind === "client" ? "spy" : "module";
    const changes = isWatched && !READ.test(path.at(-1) ?? "");
    const local = from && { name: from.local, depth: 1 };
    return stubs.push({ name: call.expression.getText(), how, module, path, local, changes, isWatched }) - 1;
  }

  #signature(call: ts.CallExpression): string {
    const signature = this.#checker.getResolvedSignature(call);
    const text = signature?.declaration ? this.#checker.signatureToString(signature) : "(…)";
    return clip(call.expression.getText() + text, 160);
  }

  #guessed(exits: readonly Exit[]): Shape {
    const calls = exits.map(({ call }) => call);
    return resultShape(calls, exits[0]?.path.at(-1) ?? "", this.#describer) ?? { k: "const", value: UNIT };
  }

  /** By the type that the caller promises, or that the function declares, and else by what is done with it. */
  #response(exits: readonly Exit[]): Shape {
    const shapes = exits.map((exit): Shape => {
      const { call, kind } = exit;
      const declared =
        kind === "client" ? this.#checker.getContextualType(call) : this.#checker.getTypeAtLocation(call);
      const type = isTyped(call) && declared ? this.#checker.getAwaitedType(declared) : undefined;
      const shape = type && this.#props.shapeOf(type, "result", HEADROOM);
      return shape && shape.k !== "any" && shape.k !== "object" ? shape : this.#guessed([exit]);
    });
    return union(shapes.map((shape) => ({ shape, weight: 1 })));
  }

  /** Of the many fields that a query has, those that the code reads. */
  #hookResult(exits: readonly Exit[]): Shape {
    const [{ call }] = exits as [Exit];
    const type = this.#checker.getTypeAtLocation(call);
    const names = [...new Set(exits.flatMap((exit) => this.#fieldsRead(exit.call)))];
    if (exits[0]?.path[0] === "useNavigate") return RECORDER;
    if (exits[0]?.path[0] === "useParams")
      return { k: "record", fields: names.map((name) => ({ name, shape: { k: "str", name }, optional: false })) };
    if (!isTyped(call) || names.length === 0 || type.flags & ts.TypeFlags.Any) return withActions(this.#guessed(exits));
    const fields = names.flatMap((name) => {
      const property = type.getProperty(name);
      const own = property && this.#checker.getTypeOfSymbol(property);
      if (!own) return [];
      const shape = own.getCallSignatures().length > 0 ? RECORDER : this.#props.shapeOf(own, name, HEADROOM);
      return [{ name, shape, optional: false }];
    });
    return withActions({ k: "record", fields });
  }

  #fieldsRead({ parent }: ts.Node): string[] {
    if (ts.isPropertyAccessExpression(parent)) return [parent.name.text];
    if (!ts.isVariableDeclaration(parent)) return [];
    const { name } = parent;
    if (ts.isObjectBindingPattern(name)) return name.elements.map((one) => (one.propertyName ?? one.name).getText());
    const symbol = this.#checker.getSymbolAtLocation(name);
    const names: string[] = [];
    walk(ts.findAncestor(parent, ts.isFunctionLike) ?? parent, (node) => {
      const isUse = ts.isIdentifier(node) && node !== name && this.#checker.getSymbolAtLocation(node) === symbol;
      if (isUse) names.push(...this.#fieldsRead(node));
    });
    return names;
  }
}

function isTyped(node: ts.Node): boolean {
  return isTypeScript(node.getSourceFile().fileName);
}

/** What a hook offers to do records its calls. */
function withActions(shape: Shape): Shape {
  if (shape.k !== "record") return shape;
  const fields = shape.fields.map((field): FieldShape => {
    // A status that is left out reads as false, so a test names only the one that matters.
    if (STATUS.test(field.name))
      return { ...field, optional: true, shape: { k: "const", value: { t: "bool", v: true } } };
    const [isAction, isAsync] = ACTION.exec(field.name)?.slice(1) ?? [];
    return isAction
      ? { ...field, optional: false, shape: { k: "callback", params: [], async: isAsync ? true : undefined } }
      : field;
  });
  return { ...shape, fields };
}

/** Without the fields that no rendered code names. Those that the file itself does not name are not searched. */
function withOnly(words: ReadonlySet<string>, own: ReadonlySet<string>, whole: Shape): Shape {
  const trim = (shape: Shape, name = ""): Shape => {
    if (shape.k === "list") return { ...shape, of: trim(shape.of) };
    if (shape.k === "union")
      return { ...shape, options: shape.options.map((one) => ({ ...one, shape: trim(one.shape, name) })) };
    const isFixed = name !== "" && !own.has(name);
    if (shape.k === "str" && isFixed) return { k: "const", value: str(`test-${name}`) };
    if (shape.k === "float" && isFixed) return { k: "const", value: float(name.endsWith("At") ? SOME_NOON : 1) };
    if (shape.k !== "record") return shape;
    const named = shape.fields.filter((field) => words.has(field.name));
    // What is only handed on must still be something.
    const fields = named.length > 0 ? named : shape.fields;
    return { ...shape, fields: fields.map((field) => ({ ...field, shape: trim(field.shape, field.name) })) };
  };
  return trim(whole);
}
