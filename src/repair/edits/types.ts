import { argumentsOf, calledName, enclosing, type Node, ownNodes } from "../../model/outline.ts";
import type { Kind, Phrasing } from "../../model/phrasing.ts";
import { parametersOf, type Survey } from "./survey.ts";
import type { Variable } from "./variables.ts";

export interface Type {
  kind: Kind;
  /** As the source spells it, where it does. */
  name?: string;
}

const INTEGER: Type = { kind: "integer" };
const BOOLEAN: Type = { kind: "boolean" };
const LIST: Type = { kind: "list" };
const DEEPEST = 40;
const MOST_USES = 30;
const YES_OR_NO = /^(?:[<>]=?|[=!]=|in|not in|instanceof)$/;
const KEEP_THEIR_TYPE = /^(?:min|max|abs|append|clone|copy|slice|concat|(?:saturating|wrapping)_\w+)$/;

export function isNumber(type: Type | undefined): boolean {
  return type?.kind === "integer" || type?.kind === "float";
}

export function isCollection(type: Type | undefined): boolean {
  return /^(?:list|array|set|map|text)$/.test(type?.kind ?? "");
}

export function literalKind(text: string): Kind | undefined {
  if (/^-?\.?\d/.test(text)) return /^-?(?:0[xX]|[\d_]+(?![\d_.eEfFdD]))/.test(text) ? "integer" : "float";
  if (/^(?:true|false)$/i.test(text)) return "boolean";
  if (/^(?:null|nil|None|undefined)$/.test(text)) return "nothing";
  return /^\w{0,2}#*["'`]/.test(text) ? "text" : undefined;
}

/** Guesses the types of expressions from declarations, values and uses within one file. */
export class Types {
  private readonly survey: Survey;
  private readonly phrasing: Phrasing;
  private readonly known = new Map<Node | Variable, Type | undefined>();
  private readonly open = new Set<Node | Variable>();

  constructor(survey: Survey) {
    this.survey = survey;
    this.phrasing = survey.phrasing;
  }

  of(node: Node): Type | undefined {
    return this.own(node) ?? this.wanted(node);
  }

  ofVariable(variable: Variable): Type | undefined {
    return this.once(variable, () => {
      const uses = variable.uses.slice(0, MOST_USES);
      const declared = this.declared(variable);
      if (declared?.name) return declared;
      const used = uses.flatMap((use) => this.wanted(use) ?? []);
      const alike = used.find(({ kind, name }) => name && (!declared || kind === declared.kind));
      if (declared && declared.kind !== "nothing") return alike ?? declared;
      // A subscript or a length says less than a method does, and any value may have a member.
      return (
        alike ??
        used.find((type) => type !== LIST && type.kind !== "object") ??
        used.find((type) => type === LIST) ??
        used[0]
      );
    });
  }

  named(written: string | undefined): Type | undefined {
    if (!written || written.length > 200) return undefined;
    const name = this.phrasing.plainType(written);
    const rule = this.phrasing.kinds.find(([pattern]) => pattern.test(name));
    return rule ? rule[1] && { kind: rule[1], name } : { kind: "object", name };
  }

  elementOf(type: Type | undefined): Type | undefined {
    if (type?.kind === "text" && this.phrasing.checks === "nothing") return type;
    return this.named(type?.name && this.phrasing.elementOf(type.name));
  }

  resultOf(definition: Node): Type | undefined {
    if (definition.parts.type) return this.named(definition.parts.type.text);
    return this.once(definition.parts.body ?? definition, () => {
      const values = ownNodes(definition).flatMap(({ role, parts }) => (role === "return" && parts.value) || []);
      return values.map((value) => this.own(value)).find((type) => type && type.kind !== "nothing");
    });
  }

  ofField(name: string): Type | undefined {
    const [field] = this.survey.fields.get(name) ?? [];
    return this.named((field?.role === "variable" ? field.parts.type : field?.children.at(-1))?.text);
  }

  /** What it costs to put a value of one type where another stood: Infinity if that cannot compile. */
  misfit(wanted: Type | undefined, given: Type | undefined): number {
    const { checks } = this.phrasing;
    if (wanted?.kind === "nothing")
      return checks !== "nothing" && (isNumber(given) || given?.kind === "boolean") ? Infinity : 0.7;
    if (!wanted || !given) return wanted || given ? (checks === "nothing" ? 1 : 1.8) : 0.5;
    if (wanted.kind === given.kind) {
      if (!wanted.name || !given.name || wanted.name === given.name) return 0;
      if (checks === "nothing" || wanted.name.startsWith(given.name) || given.name.startsWith(wanted.name)) return 0.7;
      return checks === "types" && wanted.kind !== "text" ? Infinity : isNumber(wanted) ? 1 : 3;
    }
    const areNumbers = [wanted, given].every((type) => isNumber(type) || type.kind === "character");
    if (areNumbers)
      return checks === "nothing" ? 0.3 : checks === "kinds" || !wanted.name || !given.name ? 2 : Infinity;
    if (checks !== "nothing") return Infinity;
    return isCollection(wanted) && isCollection(given) ? 1.3 : 3;
  }

  /** The type that a node's place asks for. */
  wanted(node: Node): Type | undefined {
    const { parent } = node;
    if (!parent) return undefined;
    const { role, parts, children } = parent;
    const form = this.phrasing.formOf(parent);
    if (this.survey.isTested(node)) return this.phrasing.checks === "nothing" ? undefined : BOOLEAN;
    if (form === "range" || form === "slice") return form === "slice" && children[0] === node ? LIST : INTEGER;
    if ((role === "loop" && parts.right === node) || (form === "iteration" && children[1] === node))
      return this.guess(LIST);
    if (role === "index") return parts.object === node ? this.guess(LIST) : this.keyOf(parent);
    if (role === "member") return this.ownerOf(parts.key?.text ?? "");
    if (role === "call") return parts.callee === node ? { kind: "function" } : undefined;
    if (role === "binary") return this.besides(node, parent);
    if (role === "unary") return parent.operator === "-" ? INTEGER : undefined;
    if (role === "return") return this.resultOf(enclosing(parent, "function") ?? parent);
    if (role === "assignment" || role === "variable") {
      const other = parts.name === node ? parts.value : parts.name;
      return other ? this.own(other) : INTEGER;
    }
    return parent.parent?.parts.arguments === parent
      ? this.parameterFor(parent.parent, children.indexOf(node))
      : undefined;
  }

  /** A compiler would hold a wrong guess against every edit that rests on it. */
  private guess(type: Type): Type | undefined {
    return this.phrasing.checks === "nothing" ? type : undefined;
  }

  private once(key: Node | Variable, find: () => Type | undefined): Type | undefined {
    if (this.known.has(key) || this.open.has(key) || this.open.size > DEEPEST) return this.known.get(key);
    this.open.add(key);
    const type = find();
    this.open.delete(key);
    this.known.set(key, type);
    return type;
  }

  private own(node: Node): Type | undefined {
    const variable = this.survey.variables.meant(node);
    if (variable) return this.ofVariable(variable);
    return this.once(node, () => this.named(this.phrasing.typeWritten(node)) ?? this.byRole(node));
  }

  private byRole(node: Node): Type | undefined {
    const { role, parts, text, children, operator } = node;
    if (role === "literal") {
      const kind = this.phrasing.checks !== "nothing" && text.startsWith("'") ? "character" : literalKind(text);
      return kind && { kind };
    }
    if (role === "list") return { kind: "list" };
    if (role === "object" || role === "function") return { kind: role };
    if (role === "unary")
      return operator === "!" && this.phrasing.checks !== "types"
        ? BOOLEAN
        : /^[-+~^!*]$/.test(operator ?? "")
          ? this.firstOf(children)
          : undefined;
    if (role === "binary") return this.ofBinary(node);
    if (role === "if") return this.firstOf([parts.body, parts.otherwise]);
    if (role === "call") return this.ofCall(node);
    if (role === "member") return this.ofMember(node);
    if (this.phrasing.formOf(node) === "slice") return this.firstOf([children[0]]);
    if (role !== "index" || !parts.object) return undefined;
    const whole = this.own(parts.object);
    return parts.key && this.phrasing.formOf(parts.key) === "range"
      ? (whole ?? this.guess(LIST))
      : this.elementOf(whole);
  }

  private firstOf(nodes: readonly (Node | undefined)[]): Type | undefined {
    const types = nodes.flatMap((node) => (node && this.own(node)) ?? []).filter(({ kind }) => kind !== "nothing");
    return (
      types.find(({ kind }) => kind === "text") ??
      types.find(({ kind }) => kind === "float") ??
      types.find(({ name }) => name) ??
      types[0]
    );
  }

  private ofBinary({ operator = "instanceof", children }: Node): Type | undefined {
    if (YES_OR_NO.test(operator)) return BOOLEAN;
    if (operator === "&&" || operator === "||")
      return this.phrasing.checks === "nothing" ? this.firstOf(children) : BOOLEAN;
    if (operator === "<<" || operator === ">>") return this.firstOf([children[0]]) ?? INTEGER;
    const collection = children.map((child) => this.own(child)).find(isCollection);
    return collection ?? this.firstOf(children) ?? (operator === "+" || operator === "??" ? undefined : INTEGER);
  }

  private ofCall(call: Node): Type | undefined {
    const name = calledName(call) ?? "";
    const [definition] = this.survey.functions.get(name) ?? [];
    const object = call.parts.callee?.parts.object;
    if (definition) return this.resultOf(definition) ?? this.fromLibrary(name);
    const kept = KEEP_THEIR_TYPE.test(name) ? this.firstOf([object, ...argumentsOf(call).slice(0, 2)]) : undefined;
    const isChoice = /^m(?:in|ax)$/.test(name) && isCollection(kept);
    const taken = object && /^(?:get|pop|poll|peek)$/.test(name) ? this.elementOf(this.own(object)) : undefined;
    return (isChoice ? undefined : kept) ?? this.fromLibrary(name) ?? taken;
  }

  private ofMember({ parts: { object, key }, text }: Node): Type | undefined {
    const declared = this.ofField(key?.text ?? "");
    if (declared) return declared;
    const same = this.survey.members.get(object?.text ?? "")?.filter((other) => other.text === text) ?? [];
    const used = same
      .slice(0, MOST_USES)
      .flatMap((other) => this.wanted(other) ?? [])
      .filter(({ kind }) => kind !== "nothing");
    return (
      (/^(?:length|size)$/.test(key?.text ?? "") ? INTEGER : undefined) ??
      used.find(({ kind }) => kind !== "object") ??
      used[0]
    );
  }

  private fromLibrary(name: string): Type | undefined {
    return this.named(
      Object.entries(this.phrasing.results).find(([, names]) => names.split(/\s+/).includes(name))?.[0],
    );
  }

  private ownerOf(member: string): Type | undefined {
    const kind = Object.entries(this.phrasing.methods).find(([, names]) => names.split(" ").includes(member))?.[0];
    return kind ? { kind: kind as Kind } : this.guess({ kind: "object" });
  }

  private keyOf({ parts: { object } }: Node): Type | undefined {
    const kind = object && this.own(object)?.kind;
    return kind === "list" || kind === "array" || kind === "text" ? INTEGER : undefined;
  }

  private besides(node: Node, { operator = "", children }: Node): Type | undefined {
    if (/\bin$/.test(operator)) return children[0] === node ? undefined : LIST;
    if (/^(?:&&|\|\||\?\?|instanceof|)$/.test(operator)) return undefined;
    const other = this.firstOf(children.filter((child) => child !== node));
    if (/^(?:[-*/%&|^]|\/\/|\*\*|<<|>>)$/.test(operator))
      return isNumber(other) && !/[<>]/.test(operator) ? other : INTEGER;
    if (other?.kind === "text" && operator === "+" && this.phrasing.checks === "kinds") return undefined;
    return other ?? (/^[<>]/.test(operator) ? this.guess(INTEGER) : undefined);
  }

  private parameterFor(call: Node, position: number): Type | undefined {
    const name = calledName(call) ?? "";
    const definitions = this.survey.functions.get(name) ?? [];
    const [definition] = definitions;
    if (!definition)
      return name === "len"
        ? this.guess(LIST)
        : /^(?:range|slice|substring|charAt|abs)$/.test(name)
          ? INTEGER
          : undefined;
    const parameter = definitions.length === 1 ? parametersOf(definition)[position] : undefined;
    return parameter && this.own(parameter.parts.name ?? parameter);
  }

  private declared({ node, declaration }: Variable): Type | undefined {
    const { role, parts, children } = declaration;
    const written = parts.type ?? (role === "loop" && children[1] === parts.left ? children[0] : undefined);
    const isWhole = node.parent === declaration || parts.left === node;
    const stated = written && isWhole ? this.named(written.text) : undefined;
    if (stated && /\.\.\./.test(declaration.text.slice(0, 100)) && role === "parameter") return { kind: "list" };
    if (stated) return stated;
    if (role === "loop" || this.phrasing.formOf(declaration) === "iteration") {
      const over = parts.right ?? children[1];
      if (over && this.phrasing.formOf(over) === "range") return this.firstOf(over.children) ?? INTEGER;
      return isWhole && over && !this.phrasing.refusesUnused ? this.elementOf(this.own(over)) : undefined;
    }
    const values = parts.value?.children ?? [];
    const isPaired =
      node.parent === parts.name && values.length === parts.name?.children.length && parts.value?.role !== "call";
    const value =
      parts.name === node ? parts.value : isPaired ? values[parts.name?.children.indexOf(node) ?? 0] : undefined;
    return value && this.own(value);
  }
}
