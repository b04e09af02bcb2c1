import ts from "typescript";
import { type FieldShape, float, type Shape, str, UNIT, type Value } from "../../../model/value.ts";
import { isPrivate } from "./functions.ts";
import { isOwn } from "./program.ts";
import { union, type Vocabulary } from "./vocabulary.ts";

const DEEPEST = 4;
const MOST_FIELDS = 30;
const LISTS = ["Array", "ReadonlyArray", "Iterable", "ArrayLike", "AsyncIterable"];

/** Turns declared types into the values that they admit. */
export class DeclaredShapes {
  readonly #checker: ts.TypeChecker;
  readonly #vocabulary: Vocabulary;

  constructor(checker: ts.TypeChecker, vocabulary: Vocabulary) {
    this.#checker = checker;
    this.#vocabulary = vocabulary;
  }

  /** `name` is the parameter's or field's, which says what a text should look like. */
  of(type: ts.Type, name: string, depth = 0): Shape {
    const is = (flags: ts.TypeFlags): boolean => (type.flags & flags) !== 0;
    if (is(ts.TypeFlags.Any | ts.TypeFlags.Unknown)) return { k: "any" };
    if (is(ts.TypeFlags.Boolean)) return { k: "bool" };
    if (type.isUnion()) {
      const weightOf = (member: ts.Type): number =>
        member.flags & (ts.TypeFlags.Undefined | ts.TypeFlags.Null) ? 0.2 : 1;
      return union(
        type.types.slice(0, 40).map((member) => ({ shape: this.of(member, name, depth), weight: weightOf(member) })),
      );
    }
    const constant = this.#constant(type);
    if (constant) return is(ts.TypeFlags.EnumLiteral) ? this.#member(type, constant) : { k: "const", value: constant };
    if (is(ts.TypeFlags.StringLike | ts.TypeFlags.Index)) return { k: "str", name };
    if (is(ts.TypeFlags.NumberLike)) return { k: "float" };
    if (is(ts.TypeFlags.BigIntLike)) return { k: "int" };
    if (is(ts.TypeFlags.NonPrimitive)) return { k: "map", key: { k: "str" }, value: { k: "any" } };
    if (is(ts.TypeFlags.Instantiable)) {
      // Every use of a type parameter must agree, so a free one is always a number.
      const bound = this.#checker.getBaseConstraintOfType(type);
      const shape = bound && bound !== type ? this.of(bound, name, depth) : undefined;
      return shape && shape.k !== "any"
        ? shape
        : /^K/.test(type.symbol?.name ?? "")
          ? { k: "str", name }
          : { k: "float" };
    }
    if (depth > DEEPEST + 2 || !is(ts.TypeFlags.Object | ts.TypeFlags.Intersection)) return this.#unbuildable(type);
    return this.#container(type, name, depth + 1) ?? this.#object(type, depth + 1);
  }

  #constant(type: ts.Type): Value | undefined {
    if (type.isStringLiteral()) return str(type.value);
    if (type.isNumberLiteral()) return float(type.value);
    if (type.flags & ts.TypeFlags.BooleanLiteral) return { t: "bool", v: this.#checker.typeToString(type) === "true" };
    if (type.flags & ts.TypeFlags.Null) return { t: "null" };
    return type.flags & ts.TypeFlags.VoidLike ? UNIT : undefined;
  }

  #member(type: ts.Type, value: Value): Shape {
    const declared = type.symbol.valueDeclaration;
    const member = declared && ts.isEnumDeclaration(declared) ? declared.members[0] : declared;
    if (!member || !ts.isEnumMember(member)) return { k: "const", value };
    const exported = ts.getCombinedModifierFlags(member.parent) & ts.ModifierFlags.Export;
    if (!exported || !isOwn(member.getSourceFile())) return { k: "const", value };
    this.#vocabulary.enums.set(member.parent.name.text, member.getSourceFile().fileName);
    return {
      k: "variant",
      type: member.parent.name.text,
      name: member.name.getText().replace(/^["']|["']$/g, ""),
      items: [{ k: "const", value }],
    };
  }

  #container(type: ts.Type, name: string, depth: number): Shape | undefined {
    const isReference =
      type.flags & ts.TypeFlags.Object && (type as ts.ObjectType).objectFlags & ts.ObjectFlags.Reference;
    const args = isReference ? this.#checker.getTypeArguments(type as ts.TypeReference) : [];
    const inner = (index: number): Shape => (args[index] ? this.of(args[index], name, depth) : { k: "any" });
    if (this.#checker.isTupleType(type)) return { k: "tuple", items: args.map((_, index) => inner(index)) };
    const declaration = type.symbol?.declarations?.[0];
    if (declaration && isOwn(declaration.getSourceFile())) return undefined;
    const typeName = type.symbol?.name ?? "";
    if (LISTS.includes(typeName)) return depth > DEEPEST ? { k: "tuple", items: [] } : { k: "list", of: inner(0) };
    if (/^(Readonly)?Set$/.test(typeName)) return { k: "list", of: inner(0), type: "Set" };
    if (/^(Readonly)?Map$/.test(typeName)) return { k: "map", key: inner(0), value: inner(1), type: "Map" };
    if (typeName === "Function") return { k: "callback", params: [] };
    if (typeName === "Object") return { k: "any" };
    return this.#vocabulary.builtIn(typeName);
  }

  #object(type: ts.Type, depth: number): Shape {
    const declaration = type.symbol?.valueDeclaration;
    if (type.symbol?.flags & ts.SymbolFlags.Class && !this.#isPlainData(type))
      return this.#vocabulary.instanceOf(type.symbol.name, declaration);
    const [signature] = type.getCallSignatures();
    if (signature) return this.#callback(signature, depth);
    const properties = type.getProperties();
    const index = type.getStringIndexType() ?? type.getNumberIndexType();
    if (properties.length === 0) {
      const key: Shape = type.getStringIndexType() || !index ? { k: "str" } : { k: "float" };
      return { k: "map", key, value: index ? this.of(index, "", depth) : { k: "any" } };
    }
    const isOptional = (property: ts.Symbol): boolean => (property.flags & ts.SymbolFlags.Optional) !== 0;
    const required = properties.filter((property) => !isOptional(property));
    // An interface with a value of its own name is a class of the platform's.
    if (required.length > MOST_FIELDS || (declaration && ts.isVariableDeclaration(declaration)))
      return this.#unbuildable(type);
    const wanted =
      depth >= DEEPEST ? required : properties.filter((property, at) => at < MOST_FIELDS || !isOptional(property));
    const fields = wanted.map((property): FieldShape => {
      const declared = this.#checker.getTypeOfSymbol(property);
      const optional = isOptional(property);
      return { name: property.name, optional, shape: withoutUnit(this.of(declared, property.name, depth), optional) };
    });
    return {
      k: "record",
      fields: fields.filter(
        (field) => !(field.optional && field.shape.k === "object" && !this.#vocabulary.classes.has(field.shape.type)),
      ),
    };
  }

  /** A class that only declares fields, as a request's body does. `new` would leave them all unset. */
  #isPlainData(type: ts.Type): boolean {
    const node = type.symbol.valueDeclaration;
    if (
      !node ||
      !ts.isClassLike(node) ||
      !isOwn(node.getSourceFile()) ||
      node.members.some(ts.isConstructorDeclaration)
    )
      return false;
    const fields = type.getProperties();
    const isUnset = ({ declarations = [] }: ts.Symbol): boolean =>
      declarations.some((one) => ts.isPropertyDeclaration(one) && !one.initializer && !isPrivate(one));
    // Rows that need each other have no literal.
    const needsInstance = (field: ts.Symbol): boolean => {
      const declared = this.#checker.getTypeOfSymbol(field);
      const flags = (declared.getNumberIndexType() ?? declared).symbol?.flags ?? 0;
      return (flags & ts.SymbolFlags.Class) !== 0 && !(field.flags & ts.SymbolFlags.Optional);
    };
    const isBuilt = type.getBaseTypes()?.some(({ symbol }) => symbol?.members?.has(ts.InternalSymbolName.Constructor));
    return fields.length > 0 && !isBuilt && fields.every((field) => isUnset(field) && !needsInstance(field));
  }

  #callback(signature: ts.Signature, depth: number): Shape {
    const params = signature.parameters
      .slice(0, 2)
      .map((param) => this.of(this.#checker.getTypeOfSymbol(param), param.name, DEEPEST));
    const declared = signature.getReturnType();
    const result = this.#checker.getAwaitedType(declared) ?? declared;
    const async = declared.symbol?.name === "Promise" || declared.symbol?.name === "PromiseLike" || undefined;
    const recorder: Shape = { k: "callback", params, async };
    if (result.flags & ts.TypeFlags.VoidLike) return recorder;
    const returning: Shape = { ...recorder, returns: this.of(result, "", depth) };
    const isOpen = result.flags & (ts.TypeFlags.Any | ts.TypeFlags.Unknown);
    return isOpen ? union([recorder, returning].map((shape) => ({ shape, weight: 1 }))) : returning;
  }

  #unbuildable(type: ts.Type): Shape {
    return { k: "object", type: this.#checker.typeToString(type) };
  }
}

/** What may be left out is left out, not passed as `undefined`. */
export function withoutUnit(shape: Shape, optional: boolean): Shape {
  if (!optional || shape.k !== "union") return shape;
  return union(shape.options.filter((option) => !(option.shape.k === "const" && option.shape.value.t === "unit")));
}
