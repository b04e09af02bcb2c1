import { join } from "node:path";
import type { Need, Toolchain } from "../../model/toolchain.ts";
import { installAdvice } from "../../system/installers.ts";
import { toolOf } from "./projects/builds.ts";
import { launcherOf } from "./runners/launcher.ts";

const JDK = { brew: "openjdk", "apt-get": "default-jdk", dnf: "java-devel", winget: "Microsoft.OpenJDK.21" };
const BUILD_TOOLS = {
  maven: { name: "Maven", packages: { brew: "maven", "apt-get": "maven", dnf: "maven" }, doubt: undefined },
  gradle: {
    name: "Gradle",
    packages: { brew: "gradle" },
    doubt: "not tried. Gradle fetches it during the first run with coverage.",
  },
};

export const toolchain: Toolchain = {
  variables: [
    ...["JAVA_HOME", "JAVA_TOOL_OPTIONS", "MAVEN_OPTS", "MAVEN_ARGS", "MAVEN_USER_HOME"],
    ...["GRADLE_USER_HOME", "GRADLE_OPTS", "TESTLOOP_GRADLE_OFFLINE"],
  ],
  async needs({ root: cwd }) {
    const tool = await toolOf(cwd);
    const { name, packages, doubt } = BUILD_TOOLS[tool];
    const [program = "", ...start] = await launcherOf(tool, cwd);
    const { JAVA_HOME } = process.env;
    // Gradle may find its compiler in another JDK than the one that it runs on.
    const starter = tool === "maven" ? "javac" : "java";
    const jdk: Need = {
      name: "Java",
      trials: [{ program: JAVA_HOME ? join(JAVA_HOME, "bin", starter) : starter, args: ["-version"], cwd }],
      wayOut: JAVA_HOME ? "Point JAVA_HOME at a JDK." : await installAdvice(JDK, "Install a JDK."),
    };
    const wayOut = await installAdvice(packages, `Install ${name}, or add its wrapper to the project.`);
    return [
      jdk,
      { name, trials: [{ program, args: [...start, "--version"], cwd }], wayOut },
      // Maven's plan has coverage only once it has JaCoCo's agent.
      { name: "JaCoCo", forCoverage: true, trials: [], doubt },
    ];
  },
};
