import type { LogFormat } from "../../../model/format.ts";
import type { Project } from "../../../model/project.ts";
import type { Plan, PlanOptions, RunEvent, Runner, Selection } from "../../../model/run.ts";
import { count } from "../../../model/text.ts";
import { gradleLog } from "../formats/gradle-log.ts";
import { mavenLog } from "../formats/maven-log.ts";
import { isIntegrationTest } from "../naming.ts";
import { pathIn, toolOf } from "../projects/builds.ts";
import { testFiles } from "../projects/layout.ts";
import { gradleArguments, gradlePlan } from "./gradle.ts";
import { launcherOf } from "./launcher.ts";
import { mavenArguments, mavenPlan } from "./maven.ts";
import { forAnySurefire } from "./old-surefire.ts";
import { type Scope, scopeOf } from "./selection.ts";

const TOOLS = {
  maven: { plan: mavenPlan, typed: mavenArguments, log: mavenLog },
  gradle: { plan: gradlePlan, typed: gradleArguments, log: gradleLog },
};

export const junit: Runner = { framework: "junit", plan, commandLine };

async function scopeFor(project: Project, selection: Selection): Promise<Scope> {
  const scope = await scopeOf(project, selection);
  return (await toolOf(project.root)) === "maven" ? forAnySurefire(project, scope) : scope;
}

async function commandLine(project: Project, selection: Selection): Promise<string[]> {
  const tool = await toolOf(project.root);
  return [
    ...(await launcherOf(tool, project.root)),
    ...TOOLS[tool].typed(project.root, await scopeFor(project, selection)),
  ];
}

async function plan(project: Project, selection: Selection, options: PlanOptions): Promise<Plan> {
  const tool = TOOLS[await toolOf(project.root)];
  const scope = await scopeFor(project, selection);
  const own = await tool.plan(project.root, scope, options);
  const isWhole = scope.filters.length + scope.modules.length === 0;
  const left = isWhole
    ? (await testFiles(project)).filter((file) => isIntegrationTest(pathIn(project.root, file)))
    : [];
  const apart = left.filter((file) => tool === TOOLS.maven || !pathIn(project.root, file).includes("src/test/"));
  const note = `${count(apart.length, "file")} of integration tests did not run, such as ${apart[0]}. Name a file to run it.`;
  return {
    ...own,
    results: [...own.results, { output: "both", format: buildErrors(tool.log) }],
    notes: apart.length > 0 ? [...own.notes, note] : own.notes,
  };
}

/** The reports have the tests. Only the log has what broke outside them: the compiler, a dependency, a forked JVM. */
function buildErrors(log: LogFormat<RunEvent>): LogFormat<RunEvent> {
  return {
    id: log.id,
    cues: [/^/],
    recognise: () => "sure",
    open(emit) {
      emit({ type: "start", framework: "junit" });
      const pass = (event: RunEvent): void => {
        if (event.type === "error" && !("ofClass" in event)) emit(event);
      };
      let reader = log.open(pass, []);
      return {
        line(text) {
          if (reader.line(text)) return true;
          reader.end();
          reader = log.open(pass, []);
          reader.line(text);
          return true;
        },
        end() {
          reader.end();
          emit({ type: "end" });
        },
      };
    },
  };
}
