import type { Param } from "../../../../model/generator.ts";
import type { FieldShape, Shape } from "../../../../model/value.ts";
import type { Build } from "../../build/types.ts";
import { type Declaration, declarationFor, type SourceUnit } from "../declarations.ts";
import type { Description, Member } from "../description.ts";
import { type Shapes, union } from "../shapes.ts";
import { shortName, simpleName } from "../types.ts";
import { type Component, callsOn, componentOf, hasLibrary, type Slot } from "./component.ts";
import { type Method, type Route, routeOf } from "./routes.ts";

/** Spring runs these around each handler. */
const AROUND = ["ModelAttribute", "InitBinder", "ExceptionHandler"];

/** How MockMvc is set up. */
export interface Web {
  advice: string[];
  hasViews: boolean;
  hasPaging: boolean;
}

/** A class with collaborators or routes. Each of its cases is one call, whose last argument says what the stubs do. */
export class Application {
  readonly component: Component;
  readonly routes = new Map<Member, Route>();
  readonly web: Web | undefined;
  readonly hasJsonAssert: boolean;
  readonly #unit: SourceUnit;
  readonly #shapes: Shapes;
  readonly #around: Method[];

  static of(unit: SourceUnit, description: Description, shapes: Shapes, build: Build): Application | undefined {
    const component = componentOf(unit, description, shapes, build);
    const made = component && new Application(component, unit, description, shapes, build);
    const isNeeded = made?.web || component?.parts.some(({ value, fieldOf }) => !value || fieldOf);
    return isNeeded ? made : undefined;
  }

  private constructor(component: Component, unit: SourceUnit, description: Description, shapes: Shapes, build: Build) {
    this.component = component;
    this.hasJsonAssert = hasLibrary(build, "jsonassert");
    this.#unit = unit;
    this.#shapes = shapes;
    const { members = [], marks = {} } = description.types[component.type] ?? {};
    const methods = members.flatMap((member) => {
      const declaration = declarationFor(member, unit);
      return declaration ? { member, declaration } : [];
    });
    this.#around = methods.filter(({ member }) => AROUND.some((name) => member.marks?.[name]));
    const before = this.#around.filter(({ member }) => member.marks?.ModelAttribute);
    const isServed =
      (marks.Controller ?? marks.RestController) &&
      hasLibrary(build, "spring-test") &&
      hasLibrary(build, "spring-webmvc");
    for (const method of isServed ? methods : []) {
      const route = routeOf(method, before, description);
      if (route) this.routes.set(method.member, route);
    }
    const hasPaging = [...this.routes.keys()].some(({ params }) =>
      params.some((type) => simpleName(type) === "Pageable"),
    );
    this.web =
      this.routes.size > 0
        ? { advice: description.advice ?? [], hasViews: !marks.RestController, hasPaging }
        : undefined;
  }

  /** Whether requests reach the method, though it is no handler. */
  isAround(member: Member): boolean {
    return (
      this.web !== undefined && this.#around.some((method) => method.member === member) && !this.routes.has(member)
    );
  }

  /** The methods of mocks that a call may reach, through the class's other methods too. */
  slotsFor(member: Member, declaration: Declaration): Slot[] {
    const around = this.routes.has(member) ? this.#around : [];
    const reached = new Set([declaration, ...around.map((method) => method.declaration)]);
    for (const { node } of reached) {
      const words = new Set(node.parts.body?.text.match(/[\w$]+/g));
      for (const other of this.#unit.declarations) if (words.has(other.name)) reached.add(other);
    }
    const code = [...reached].map(({ node }) => node.text).join("\n");
    return this.component.slots.filter((slot) => callsOn(slot.part, code).has(slot.member.name));
  }

  stubsOf(slots: readonly Slot[]): Param {
    const fields = slots.map(
      (slot): FieldShape => ({ name: slot.name, shape: this.#behavioursOf(slot), optional: true }),
    );
    return { name: "stubs", shape: { k: "record", fields }, optional: false, stub: "injected" };
  }

  signatureOf({ part, member }: Slot): string {
    const owner = this.component.parts.find(({ name }) => name === part)?.type ?? member.owner;
    return `${shortName(member.returns)} ${shortName(owner)}.${member.name}(${member.params.map(shortName).join(", ")})`;
  }

  #behavioursOf({ member, changes }: Slot): Shape {
    const returns = member.returns === "void" ? undefined : this.#shapes.of(member.returns, 1);
    const handsBack = changes && member.params[0] === member.returns;
    return union([
      [1, { k: "callback", params: [], returns }],
      [handsBack ? 2 : 0, { k: "const", value: { t: "callback", does: "returns-first" } }],
    ]) as Shape;
  }
}
