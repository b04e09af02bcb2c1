import type { Tool } from "../projects/builds.ts";

/** What a build tool says of one module. Outputs lie in the copy at first, and in our cache from then on. */
export interface Layout {
  tool: Tool;
  javaHome: string;
  /** The module's compiled classes, then all that its tests can use. */
  classPath: string[];
  /** What only running tests needs, such as JUnit's launcher and the compiled tests. */
  runPath: string[];
  sourceRoots: string[];
  testRoots: string[];
  /** For javac, on the module's own code and on its tests: encoding, language level, annotation processors. */
  options: string[];
  testOptions: string[];
}

/** A module, compiled. */
export interface Build extends Layout {
  /** The `java` program of the JDK that the build uses, and that JDK's major version. */
  java: string;
  jdk: number;
  /** The module's folder in the copy. */
  module: string;
  /** The version of the language that tests are written in, such as 8 or 17. */
  level: number;
  /** 5 stands for Jupiter, whatever its version. */
  junit: 4 | 5;
  /** Such as "5.11.4" or "4.12". */
  junitVersion: string;
  /** Whether junit-jupiter-params is there. */
  hasParams: boolean;
  /** Sources in the copy that tests may share, and that have changed since `runPath` was compiled. */
  changedHelpers: string[];
}
