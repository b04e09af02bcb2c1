import type { Application } from "../app/application.ts";
import type { Part, Slot } from "../app/component.ts";
import { callOf, spell } from "../spell.ts";
import { decapitalised, rawOf, simpleName } from "../types.ts";
import { freeName } from "./names.ts";
import { Script, type Setting } from "./script.ts";

const SERVLET = "org.springframework.test.web.servlet";

/** The bench that an earlier call left in the class, where it is still what we would write, and else a new one. */
export function benchFor(
  application: Application,
  existing: string,
  setting: Setting,
): { bench: Bench; fields: string[][] } {
  const bare = (code: string): string => code.replace(/\s+/g, "");
  const held = bare(existing);
  for (const { index } of existing.matchAll(/(?:Generated|Added) by testloop/g)) {
    const bench = new Bench(application, existing.slice(0, index));
    if (bench.declarations(setting).every((lines) => lines.every((line) => held.includes(bare(line)))))
      return { bench, fields: [] };
  }
  const bench = new Bench(application, existing);
  return { bench, fields: bench.declarations(setting) };
}

/** The fields that the tests of a component share: its mocks, itself, and its MockMvc. JUnit renews them for each test. */
export class Bench {
  readonly slots: readonly Slot[];
  readonly subject: string;
  readonly mvc: string;
  /** No local variable may hide these. */
  readonly names = new Set<string>();
  readonly #application: Application;
  readonly #parts = new Map<string, string>();

  /** `existing` is the test class so far, whose own fields keep their names. */
  constructor(application: Application, existing: string) {
    const taken = new Set(existing.match(/[\w$]+(?=\s*[=;])/g));
    const claim = (name: string): string => {
      const free = freeName(name, taken);
      taken.add(free);
      this.names.add(free);
      return free;
    };
    const { parts, slots, type } = application.component;
    this.#application = application;
    this.slots = slots;
    for (const { name } of parts) this.#parts.set(name, claim(name));
    this.subject = claim(decapitalised(simpleName(type)));
    this.mvc = claim("mockMvc");
  }

  nameOf(part: string): string {
    return this.#parts.get(part) ?? part;
  }

  /** Blocks of lines. */
  declarations(setting: Setting): string[][] {
    const { type, maker, parts } = this.#application.component;
    const { imports } = setting;
    const scope = new Script({ group: "", name: "", steps: [], results: [], facts: [] }, setting);
    const field = (held: string, name: string, code: string): string =>
      `private final ${imports.type(held)} ${name} = ${code};`;
    const codeOf = (part: Part): string =>
      part.value
        ? spell(part.value, part.type, scope)
        : `${imports.member("org.mockito.Mockito", "mock")}(${imports.type(rawOf(part.type))}.class)`;
    const given = parts.flatMap(({ name, fieldOf }) => (fieldOf ? [] : this.nameOf(name)));
    const injections = parts.flatMap(({ name, fieldOf }) =>
      fieldOf
        ? `\t${imports.type("org.springframework.test.util.ReflectionTestUtils")}.setField(${this.subject}, "${name}", ${this.nameOf(name)});`
        : [],
    );
    const fields = [
      ...parts.map((part) => field(part.type, this.nameOf(part.name), codeOf(part))),
      field(type, this.subject, callOf(maker, given.join(", "), scope)),
      ...(this.#application.web ? [field(`${SERVLET}.MockMvc`, this.mvc, this.#setUp(setting))] : []),
    ];
    if (injections.length === 0) return [fields];
    const { isJupiter } = setting.junit;
    const before = imports.type(isJupiter ? "org.junit.jupiter.api.BeforeEach" : "org.junit.Before");
    const name = `inject${this.subject.charAt(0).toUpperCase()}${this.subject.slice(1)}`;
    return [fields, [`@${before}`, `${isJupiter ? "" : "public "}void ${name}() {`, ...injections, "}"]];
  }

  /** As probe/Web.java sets it up. */
  #setUp({ imports }: Setting): string {
    const { advice = [], hasViews, hasPaging } = this.#application.web ?? {};
    const made = (type: string, args = ""): string => `new ${imports.type(type)}(${args})`;
    const views = "org.springframework.web.servlet.view.InternalResourceViewResolver";
    const paging = "org.springframework.data.web.PageableHandlerMethodArgumentResolver";
    return [
      `${imports.type(`${SERVLET}.setup.MockMvcBuilders`)}.standaloneSetup(${this.subject})`,
      ...(advice.length > 0 ? [`setControllerAdvice(${advice.map((type) => made(type)).join(", ")})`] : []),
      ...(hasViews ? [`setViewResolvers(${made(views, '"/templates/", ".html"')})`] : []),
      ...(hasPaging ? [`setCustomArgumentResolvers(${made(paging)})`] : []),
      "build()",
    ].join(".");
  }
}
