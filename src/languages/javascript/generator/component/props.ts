import ts from "typescript";
import type { Param } from "../../../../model/generator.ts";
import { clip } from "../../../../model/text.ts";
import type { FieldShape, Shape } from "../../../../model/value.ts";
import { ELEMENT } from "../../probe/component/model.ts";
import { DeclaredShapes, withoutUnit } from "../declared.ts";
import { isOwn, isTypeScript, walk } from "../program.ts";
import type { Vocabulary } from "../vocabulary.ts";
import type { Found } from "./units.ts";

const HANDLER = /^(on|set|handle)[A-Z]/;
/** They change only how it looks, which no query by role or text sees. */
const LOOKS = /^(className|style|ref|key)$/;

/** Declared types, with React's own read as what a test would pass for them. */
class ReactShapes extends DeclaredShapes {
  readonly #checker: ts.TypeChecker;

  constructor(checker: ts.TypeChecker, vocabulary: Vocabulary) {
    super(checker, vocabulary);
    this.#checker = checker;
  }

  override of(type: ts.Type, name: string, depth = 0): Shape {
    const members = type.isUnion() ? type.types : [type];
    // The settings of a library's query are the library's to test.
    if (/^(query|mutation)(Config|Options)$/.test(name)) return { k: "record", fields: [] };
    if (!members.some((member) => /^(React)?Element$/.test(member.symbol?.name ?? "") && member.getProperty("props")))
      return super.of(type, name, depth);
    return this.#checker.isTypeAssignableTo(this.#checker.getStringType(), type)
      ? { k: "str", name: name === "children" ? "text" : name }
      : { k: "const", value: ELEMENT };
  }
}

/** What components, and the functions that hooks return, take. */
export class Props {
  readonly #checker: ts.TypeChecker;
  readonly #shapes: DeclaredShapes;

  constructor(checker: ts.TypeChecker, vocabulary: Vocabulary) {
    this.#checker = checker;
    this.#shapes = new ReactShapes(checker, vocabulary);
  }

  shapeOf(type: ts.Type, name: string, depth: number): Shape {
    return this.#shapes.of(type, name, depth);
  }

  /** `guessed` is what the code's use of its first parameter suggests. */
  of(found: Found, guessed: Shape | undefined): Param {
    const type = isTypeScript(found.node.getSourceFile().fileName) ? this.#declaredType(found) : undefined;
    const fields = type ? this.#declaredFields(type, found) : guessedFields(found, guessed);
    return {
      name: "props",
      shape: { k: "record", fields: fields.filter(({ name, optional }) => !(optional && LOOKS.test(name))) },
      optional: false,
      type: type && clip(this.#checker.typeToString(type), 80),
    };
  }

  /** The required parameters of each function that a hook returns, where they are declared. */
  actionsOf({ symbol }: Found): Record<string, Shape[]> {
    const checker = this.#checker;
    const result = checker.getTypeOfSymbol(symbol).getCallSignatures()[0]?.getReturnType();
    if (!result) return {};
    const members = result
      .getProperties()
      .filter(({ name }) => !checker.isArrayLikeType(result) || /^\d+$/.test(name))
      .map((member) => [member.name, checker.getTypeOfSymbol(member)] as const);
    return Object.fromEntries(
      [["", result] as const, ...members].flatMap(([key, type]) => {
        const params = type.getCallSignatures()[0]?.parameters.filter(({ valueDeclaration: param }) => {
          return !param || !ts.isParameter(param) || !checker.isOptionalParameter(param);
        });
        const shapes = params?.flatMap((param) => this.#argumentsFor(param));
        return shapes ? [[key, shapes]] : [];
      }),
    );
  }

  /** A rest parameter stands for the required members of its tuple. */
  #argumentsFor(param: ts.Symbol): Shape[] {
    const type = this.#checker.getTypeOfSymbol(param);
    const declared = param.valueDeclaration;
    if (!declared || !ts.isParameter(declared) || !declared.dotDotDotToken)
      return [byName(param.name, this.#shapes.of(type, param.name))];
    if (!this.#checker.isTupleType(type)) return [];
    const tuple = type as ts.TupleTypeReference;
    const required = this.#checker.getTypeArguments(tuple).slice(0, tuple.target.minLength);
    return required.map((member) => this.#shapes.of(member, "value"));
  }

  #declaredType({ symbol }: Found): ts.Type | undefined {
    const own = this.#checker.getTypeOfSymbol(symbol);
    const made = own.getConstructSignatures()[0]?.getReturnType().getProperty("props");
    const props = made ?? own.getCallSignatures()[0]?.parameters[0];
    const type = props && this.#checker.getTypeOfSymbol(props);
    return type && !(type.flags & ts.TypeFlags.Any) ? this.#checker.getNonNullableType(type) : undefined;
  }

  /** Of the hundreds of attributes that a wrapped element takes, only those that the component names. */
  #declaredFields(type: ts.Type, { node }: Found): FieldShape[] {
    const named = new Set(["children"]);
    walk(node, (inner) => {
      if (ts.isBindingElement(inner) || ts.isPropertyAccessExpression(inner)) named.add(inner.name.getText());
    });
    const isVoid = /<(input|img|textarea|hr)\b/.test(node.getText()) && !/\bchildren\b/.test(node.getText());
    return type.getProperties().flatMap((property) => {
      const { name, flags, declarations = [] } = property;
      const optional = (flags & ts.SymbolFlags.Optional) !== 0;
      const isInherited = declarations.length > 0 && !declarations.some((inner) => isOwn(inner.getSourceFile()));
      if (optional && ((isInherited && !named.has(name)) || (name === "children" && isVoid))) return [];
      const shape = byName(
        name,
        withoutUnit(this.#shapes.of(this.#checker.getTypeOfSymbol(property), name, 1), optional),
      );
      return optional && /"k":"object"/.test(JSON.stringify(shape)) ? [] : [{ name, shape, optional }];
    });
  }
}

function guessedFields({ node }: Found, guessed: Shape | undefined): FieldShape[] {
  const options = guessed?.k === "union" ? guessed.options.map(({ shape }) => shape) : [guessed];
  const fields = new Map(options.find((shape) => shape?.k === "record")?.fields.map((field) => [field.name, field]));
  const add = (name: string, optional: boolean): unknown =>
    fields.has(name) || fields.set(name, { name, shape: { k: "any" }, optional });
  walk(node, (inner) => {
    if (ts.isPropertyAccessExpression(inner) && /^(this\.)?props$/.test(inner.expression.getText()))
      add(inner.name.text, false);
    const holder = ts.isBindingElement(inner) && !inner.dotDotDotToken ? inner.parent.parent : undefined;
    if (holder && (holder.parent === node || /^(this\.)?props$/.test(holder.initializer?.getText() ?? ""))) {
      const { propertyName, name, initializer } = inner as ts.BindingElement;
      add((propertyName ?? name).getText(), initializer !== undefined);
    }
  });
  return [...fields.values()].map((field) => {
    const isShown = new RegExp(`[>}]\\s*\\{(props\\.)?${field.name.replace(/\W/g, ".")}\\}`).test(node.getText());
    // What is tested for truth and then shown is a text, not a flag.
    return { ...field, shape: byName(field.name, isShown && field.shape.k === "bool" ? { k: "any" } : field.shape) };
  });
}

/** What markup merely passes on has no other clue to its kind than its name. */
function byName(name: string, shape: Shape): Shape {
  if (HANDLER.test(name) && (shape.k === "any" || /"k":"callback"/.test(JSON.stringify(shape))))
    return { k: "callback", params: [], async: (shape.k === "callback" && shape.async) || undefined };
  switch (shape.k) {
    case "any":
      return /^(is|has|show)[A-Z]|^(disabled|checked|open)$/.test(name) ? { k: "bool" } : { k: "str", name };
    case "list":
      return { ...shape, of: byName("item", shape.of) };
    case "record":
      return { ...shape, fields: shape.fields.map((field) => ({ ...field, shape: byName(field.name, field.shape) })) };
    default:
      return shape;
  }
}
