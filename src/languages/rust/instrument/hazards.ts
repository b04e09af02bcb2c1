import type { Node } from "../../../model/outline.ts";

/** What the runtime's guards cannot see, since it makes no call to the C library, or only a first one. */
const UNSEEN: readonly (readonly [callee: RegExp, guard: string])[] = [
  [/(?:^|::)(?:process|libc)::(?:exit|abort)$/, '@effect("ends the process")'],
  [/(?:^|::)(?:io::)?stdin$/, '@effect("reads standard input")'],
  [/(?:^|::)env::(?:vars|args)(?:_os)?$/, '@volatile("the environment")'],
  [/^(?:rand::(?:rng|random\w*)|fastrand::\w+)$|(?:^|::)(?:thread_rng|new_v4)$/, '@volatile("randomness")'],
  [/(?:^|::)RandomState::new$/, '@volatile("randomness")'],
];
const REMEMBERS = /\b(?:get_or_init|call_once|Lazy\w*|lazy_static|thread_local)\b/;
const READS: readonly (readonly [code: RegExp, what: string])[] = [
  [/\benv::\w+\(/, "the environment"],
  [/::now\(/, "the clock"],
  [/\bfs::\w+\(|\bFile::open\(/, "a file"],
];

/** The hazards of one file that only its text shows. */
export class Hazards {
  readonly #imports: string[];
  /** The statics that remember what they read, so that only the first case to use one would meet a guard. */
  readonly #memories: { name: string; what: string }[];

  constructor(nodes: readonly Node[]) {
    this.#imports = nodes.filter(({ type }) => type === "use_declaration").map(({ text }) => text);
    const statics = nodes.filter(({ type }) => type === "static_item" || type === "macro_invocation");
    this.#memories = statics.flatMap(({ text }) => {
      const what = remembered(text);
      return what ? [...text.matchAll(/\bstatic (?:ref )?(\w+)/g)].map(([, name = ""]) => ({ name, what })) : [];
    });
  }

  /** The guard that must stand before a call. */
  ofCall(call: Node): string | undefined {
    const { callee } = call.parts;
    const path = callee?.type === "generic_function" ? callee.children[0] : callee;
    if (!path?.type.endsWith("identifier")) return undefined;
    const name = path.text;
    if (path.type !== "identifier") return UNSEEN.find(([pattern]) => pattern.test(name))?.[1];
    const imports = this.#imports.map((text): string[] => text.match(/\w+/g) ?? []);
    const paths = imports.find((words) => words.includes(name))?.map((word) => `${word}::${name}`) ?? [];
    return UNSEEN.find(([pattern]) => paths.some((one) => pattern.test(one)))?.[1];
  }

  /** The guard that must open a function. */
  ofFunction({ text }: Node): string {
    const what = remembered(text) ?? this.#memories.find(({ name }) => text.includes(name))?.what;
    return what ? `@volatile("${what}");` : "";
  }
}

function remembered(code: string): string | undefined {
  return REMEMBERS.test(code) ? READS.find(([pattern]) => pattern.test(code))?.[1] : undefined;
}
