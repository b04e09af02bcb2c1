import { homedir } from "node:os";
import { basename, dirname, join, relative } from "node:path";
import { glob } from "tinyglobby";
import type { Project } from "../../model/project.ts";
import type { Site, Staged, Staging } from "../../model/staging.ts";
import { isInside, readTextOrNothing } from "../../system/files.ts";
import { gradleNeeds, usersGradleHome } from "./build/gradle-home.ts";
import { type Tool, toolOf } from "./projects/builds.ts";
import { ALONE } from "./runners/gradle.ts";
import { commandsOf } from "./runners/launcher.ts";
import { ALWAYS, BATCH } from "./runners/maven.ts";

const BUILD_FILE = /^pom\.xml$|\.gradle(?:\.kts)?$|\.versions\.toml$/;
export const UNFETCHED = /offline mode|Downloading https?:|wrapper[\\/]dists/;
/** A build tool's own JVM lives too briefly to repay the optimising compiler. The tests' JVM is another. */
const BRIEF = "-XX:TieredStopAtLevel=1";
/** Each resolves all that the tests need, and finds no test to run. */
const FETCHING = {
  maven: [...BATCH, ...ALWAYS, "test", "-Dgroups=testloop.None", "--fail-never"],
  gradle: ["test", "--tests", "testloop.None", "--continue", ...ALONE],
};

export const staging: Staging = {
  isOutput: (name, { beside, inside }) =>
    /^(?:target|build|\.gradle|\.kotlin)$/.test(name) &&
    (beside.some((one) => BUILD_FILE.test(one)) || (inside.includes("classes") && inside.includes("tmp"))),
  async prepare(project, site): Promise<Staged> {
    const doubts = await installedNeighbours(project, site);
    const root = site.locate(project.root);
    const tool = await toolOf(root);
    const quick = quickEnvironment(tool);
    if (!site.isolated) return { env: quick, doubts };
    const options = [
      quick.JAVA_TOOL_OPTIONS ?? process.env.JAVA_TOOL_OPTIONS,
      `"-Djava.io.tmpdir=${join(site.scratch, "tmp")}"`,
    ];
    const env = { JAVA_TOOL_OPTIONS: [...options, await agentOption(project, site)].filter(Boolean).join(" ") };
    const { env: home, caches } = tool === "gradle" ? await gradleNeeds(root) : { env: {}, caches: [] };
    const fetch = { when: UNFETCHED, command: (await commandsOf(tool, root))(FETCHING[tool]) };
    return { env: { ...quick, ...home, ...env }, caches, doubts, fetch, args: ["--offline"] };
  },
};

/** Only this variable reaches the JVM that Gradle forks for the build. Our init script keeps the flag from the tests. */
function quickEnvironment(tool: Tool): Record<string, string> {
  const before = (name: string): Record<string, string> => ({ [name]: `${BRIEF} ${process.env[name] ?? ""}`.trim() });
  return tool === "maven" ? before("MAVEN_OPTS") : { ...before("JAVA_TOOL_OPTIONS"), TESTLOOP_BUILD_FLAG: BRIEF };
}

async function buildText({ root }: Project, site: Site): Promise<string> {
  const files = site.files.filter((file) => BUILD_FILE.test(basename(file)) && isInside(file, root));
  return (await Promise.all(files.map((file) => readTextOrNothing(site.locate(file))))).join("\n");
}

/** Mockito would attach this agent to its own JVM, through a socket that the sandbox does not let it make. */
async function agentOption(project: Project, site: Site): Promise<string | undefined> {
  if (!/mockito|mockk|spring-boot/i.test(await buildText(project, site))) return undefined;
  const stores = [
    join(homedir(), ".m2/repository/net/bytebuddy"),
    join(usersGradleHome(), "caches/modules-2/files-2.1/net.bytebuddy"),
  ];
  const found = await Promise.all(
    stores.map((cwd) => glob("byte-buddy-agent/**/byte-buddy-agent-*[0-9].jar", { cwd, absolute: true })),
  );
  const [newest] = found.flat().sort((a, b) => basename(b).localeCompare(basename(a), "en", { numeric: true }));
  return newest && `"-javaagent:${newest}"`;
}

/** Another build of the repository reaches this one through the local Maven repository, as it was last installed. */
async function installedNeighbours(project: Project, site: Site): Promise<string[]> {
  const poms = site.files.filter((file) => basename(file) === "pom.xml" && !isInside(file, project.root));
  const own = poms.length > 0 ? await buildText(project, site) : "";
  const doubts: string[] = [];
  for (const pom of poms.filter((file) => !isInside(project.root, dirname(file)))) {
    const text = (await readTextOrNothing(site.locate(pom))) ?? "";
    const name = /<artifactId>([^<]+)</.exec(text.replace(/<parent>.{0,2000}?<\/parent>/s, ""))?.[1];
    if (!name || !(own.includes(`>${name}<`) || own.includes(`:${name}:`))) continue;
    if ((await site.changed((file) => isInside(file, dirname(pom)))).length === 0) continue;
    doubts.push(`${relative(site.top, dirname(pom))} has changed, but the run used the ${name} that is installed now.`);
  }
  return doubts;
}
