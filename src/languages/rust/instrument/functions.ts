import { type Node, walk } from "../../../model/outline.ts";
import { arithmetic, condition, isLogical, literal, type Scope, scrutinee, search, wrap } from "./expressions.ts";
import type { Hazards } from "./hazards.ts";
import type { Insert, Plan, Purpose } from "./splices.ts";
import { standInsFor } from "./stand-ins.ts";
import { attributesOf, openingOf } from "./tree.ts";
import { isComparison, wordingsOfFit } from "./wording.ts";

/** Evaluated by the compiler, unparsed, or no expression. A nested function has its own turn. */
const CLOSED =
  /_item$|_type$|_pattern$|^(?:const_block|macro_\w+|type_arguments|use_declaration|extern_crate_declaration|closure_parameters|label|ERROR)$/;
const SKIPPABLE = /^(?:assignment_expression|compound_assignment_expr|call_expression|try_expression)$/;
const DIVERGES = /\b(?:exit|abort|drop|forget|\w*(?:panic|unreachable|fail|unwind|overflow)\w*)\(/;

/** Gives one function its points, mutants, hints and fuel. */
export class FunctionInstrumenter implements Scope {
  readonly plan: Plan;
  readonly isUnsafe: boolean;
  readonly #fn: Node;
  readonly #hazards: Hazards;
  /** Variables that are declared without a value, so that no assignment to them can be skipped. */
  readonly #deferred: Set<string>;

  constructor(plan: Plan, fn: Node, hazards: Hazards) {
    this.plan = plan;
    this.#fn = fn;
    this.#hazards = hazards;
    this.isUnsafe = /\bunsafe\b/.test(fn.text);
    const empty = [...walk(fn)].filter(({ type, parts }) => type === "let_declaration" && !parts.value);
    this.#deferred = new Set(empty.flatMap(({ parts }) => parts.key?.text.match(/\w+/g) ?? []));
  }

  splice(purpose: Purpose, node: Node): Insert {
    return this.plan.splice(purpose, node, this.#fn);
  }

  run(body: Node): void {
    this.#open("guard", body, `@burn();${this.#hazards.ofFunction(this.#fn)}`);
    if (body.children.length === 0) this.#open("count", body, `@hit(${this.plan.point(body, "statement", false)});`);
    for (const value of this.isUnsafe || body.children.length === 0 ? [] : standInsFor(this.#fn)) {
      this.#open("search", body, `if @mutated(${this.plan.point(body, "difference", true)}) { return ${value}; }`);
    }
    if (![...walk(body)].some(({ type }) => type === "ERROR")) this.visit(body);
  }

  visit(node: Node | undefined): void {
    if (!node || CLOSED.test(node.type)) return;
    if (isLogical(node) || isComparison(node)) condition(this, node);
    else if (!this.#visitSpecial(node)) this.#visitChildren(node);
  }

  #visitChildren(node: Node): void {
    const isRepeat = node.type === "array_expression" && node.children.length === 2 && /;/.test(gapIn(node));
    const children = isRepeat ? node.children.slice(0, 1) : node.children;
    for (const child of children) if (child !== node.parts.key && child !== node.parts.type) this.visit(child);
  }

  #visitSpecial(node: Node): boolean {
    switch (node.type) {
      case "binary_expression":
        return arithmetic(this, node);
      case "call_expression":
        return this.#guardCall(node) || search(this, node);
      case "block":
        for (const statement of node.children) this.#statement(statement);
        break;
      case "if_expression":
        this.#if(node);
        break;
      case "match_expression":
        this.#match(node);
        break;
      case "while_expression":
      case "for_expression":
      case "loop_expression":
        this.#loop(node);
        break;
      case "let_declaration":
        this.#let(node);
        break;
      case "closure_expression":
        this.#closure(node);
        break;
      case "try_expression":
        this.#try(node);
        break;
      case "integer_literal":
      case "float_literal":
      case "boolean_literal":
        literal(this, node);
        break;
      default:
        return false;
    }
    return true;
  }

  #open(purpose: Purpose, block: Node, code: string): void {
    this.plan.splice(purpose, { line: block.line, endLine: block.line }, this.#fn)(openingOf(block), code);
  }

  /** Runs some code before a block or an expression. */
  #before(purpose: Purpose, node: Node, code: string): void {
    if (node.type !== "block") {
      wrap(this, purpose, node, [`{ ${code} `, "}"]);
      return;
    }
    this.#open(purpose, node, code);
    this.visit(node);
  }

  #statement(node: Node): void {
    if (CLOSED.test(node.type) && node.type !== "macro_invocation") return;
    const attributes = attributesOf(node);
    // What a `cfg` removes may stand after the block's last expression.
    if (attributes.some(({ text }) => text.startsWith("#[cfg"))) {
      if (node.type === "let_declaration" || /^(?:unsafe )?\{/.test(node.text)) this.#visitChildren(node);
      return;
    }
    const isSkippable = attributes.length === 0 && this.#isSkippable(node);
    const point = this.plan.point(node, "statement", isSkippable);
    const { start, line } = attributes[0] ?? node;
    this.plan.splice("count", { line, endLine: line }, this.#fn)(start, `@hit(${point});`);
    if (isSkippable) wrap(this, "search", node, [`if @keeps(${point}) {`, "}"]);
    else this.visit(node);
  }

  #isSkippable({ type, text, children: [inner] }: Node): boolean {
    // Only a case that fails the check notices that it is gone.
    if (!this.isUnsafe && /^assert(?:_eq|_ne)?!/.test(text) && text.endsWith(";")) return true;
    if (this.isUnsafe || type !== "expression_statement" || !inner || !SKIPPABLE.test(inner.type)) return false;
    const { left, right } = inner.type === "assignment_expression" ? inner.parts : {};
    // A variable that is given something other than a number may have been moved from.
    if (left?.type === "identifier" && !/_literal$|^binary_expression$/.test(right?.type ?? "")) return false;
    const assigned = left?.text.match(/\w+/g);
    return !DIVERGES.test(text) && !assigned?.some((name) => this.#deferred.has(name));
  }

  #guardCall(call: Node): boolean {
    const guard = this.#hazards.ofCall(call);
    if (guard) wrap(this, "guard", call, [`({ ${guard}; `, "})"], () => this.#visitChildren(call));
    return guard !== undefined;
  }

  #if(node: Node): void {
    const { condition: test, body } = node.parts;
    const otherwise = node.parts.otherwise?.children[0];
    if (!test || !body) return;
    condition(this, test);
    if (!test.type.startsWith("let_")) {
      this.visit(body);
      this.visit(otherwise);
      return;
    }
    const point = this.plan.pair(test, false, wordingsOfFit(test.parts.value, test.parts.key));
    this.#before("count", body, `@hit(${point});`);
    if (otherwise) this.#before("count", otherwise, `@hit(${point + 1});`);
    else this.splice("count", node)(node.end, `else { @hit(${point + 1}); }`);
  }

  #match({ parts: { value, body } }: Node): void {
    const arms = (body?.children ?? []).filter(({ type }) => type === "match_arm");
    const patternOf = ({ parts: { key } }: Node): Node | undefined =>
      key?.children.find((child) => child !== key.parts.condition);
    const patterns = arms.flatMap((arm) => patternOf(arm) ?? []);
    if (value) scrutinee(this, value, patterns);
    for (const arm of arms) {
      const guard = arm.parts.key?.parts.condition;
      if (guard) condition(this, guard);
      const [when] = guard ? [] : wordingsOfFit(value, patternOf(arm));
      if (arm.parts.value)
        this.#before("count", arm.parts.value, `@hit(${this.plan.point(arm, "branch", false, when)});`);
    }
  }

  #loop({ parts: { condition: test, value, body } }: Node): void {
    if (test) condition(this, test);
    this.visit(value);
    if (body) this.#before("guard", body, "@burn();");
  }

  #let(node: Node): void {
    const { value, key, otherwise } = node.parts;
    this.visit(value);
    if (!otherwise) return;
    const point = this.plan.pair(node, false, wordingsOfFit(value, key));
    this.#before("count", otherwise, `@hit(${point + 1});`);
    this.splice("count", node)(node.end, `@hit(${point});`);
  }

  #closure({ parts: { body } }: Node): void {
    if (body?.type === "block") this.#before("guard", body, "@burn();");
    else if (body) {
      const point = this.plan.point(body, "statement", false);
      wrap(this, "guard", body, ["{ @burn();", "}"], () => this.#before("count", body, `@hit(${point});`));
    }
  }

  #try(node: Node): void {
    const [operand] = node.children;
    if (operand) wrap(this, "count", operand, [`@tried(${this.plan.pair(node, false, [])}, `, ")"]);
  }
}

/** The text between a node's first two children. */
function gapIn({ text, start, children: [first, second] }: Node): string {
  return text.slice((first?.end ?? start) - start, (second?.start ?? start) - start);
}
