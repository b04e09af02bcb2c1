import type { Api } from "../model/generator.ts";
import type { Project } from "../model/project.ts";

/** What a writer of tests needs to know of a source file. The provider's protocol fixes these names. */
export interface Briefing {
  language: string;
  framework: string;
  source_file: string;
  imports: string[];
  types: string[];
  targets: {
    name: string;
    kind: string;
    class_name?: string;
    params: string[];
    async: boolean;
    return_type?: string;
    return_expressions: string[];
    has_error_path: boolean;
    boundary_cases: string[];
  }[];
}

export function briefingOf(api: Api, project: Project, source: string, aimedAt: readonly number[]): Briefing {
  const targets = [...api.targets.entries()].filter(([index]) => aimedAt.includes(index));
  return {
    language: project.language,
    framework: project.framework,
    source_file: source,
    imports: api.imports,
    types: api.types,
    targets: targets.map(([index, target]) => ({
      name: target.name,
      kind: target.kind,
      class_name: target.className,
      params: target.params.map(({ name, type, rest }) => `${rest ? "..." : ""}${name}${type ? `: ${type}` : ""}`),
      async: target.async,
      return_type: target.returnType,
      return_expressions: target.returnExpressions,
      has_error_path: target.hasErrorPath,
      boundary_cases: api.points.flatMap(({ target: home, when, opposite = -1 }, at) =>
        home === index && when && opposite > at ? [when] : [],
      ),
    })),
  };
}
