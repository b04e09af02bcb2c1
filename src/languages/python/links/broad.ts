import { END_TO_END } from "../../../model/linking.ts";
import type { BroadTest } from "../../../model/links.ts";
import { isTestFile } from "../naming.ts";
import type { SourceScan } from "./scan.ts";

const DRIVES_APPLICATION = /^(?:playwright|selenium|seleniumbase|splinter|pyppeteer|testcontainers|pytest_docker)\b/;
const BOOTS_DJANGO = /^(?:django|rest_framework|pytest_django)\b/;
const RUNS_MIGRATIONS = /^(?:alembic\.(?:command|config)|flask_migrate\.upgrade|pytest_alembic)\b/;
const CALLS_SERVERS = /^(?:requests|httpx|aiohttp|urllib3|urllib\.request|http\.client|websockets?|grpc)\b/;

export interface Standing {
  project: string;
  isTest: boolean;
  /** Its runner loads every installed application before the first test. */
  isInDjango: boolean;
  importsSources(): boolean;
}

/** Why a file depends on more than it imports, if it does. */
export function broadOf(file: string, { imports, traits }: SourceScan, standing: Standing): BroadTest | undefined {
  const { project, isTest, isInDjango, importsSources } = standing;
  const uses = (libraries: RegExp): boolean => imports.some((name) => libraries.test(name));
  if (isTest || (file.includes("test") && isTestFile(file))) {
    if (uses(DRIVES_APPLICATION) || traits.includes("browserFixture") || (isTest && END_TO_END.test(file)))
      return { file, folder: "", reason: "drives a running application" };
    if (uses(CALLS_SERVERS) && !importsSources()) return { file, folder: "", reason: "calls a server" };
    if (traits.includes("programs")) return { file, folder: "", reason: "runs programs" };
    if (uses(BOOTS_DJANGO) || (isTest && isInDjango))
      return { file, folder: project, reason: "boots the Django project" };
  }
  if (traits.includes("interpreter") && traits.includes("programs"))
    return { file, folder: project, reason: "runs Python programs" };
  if (uses(RUNS_MIGRATIONS)) return { file, folder: project, reason: "runs the migrations" };
  if (traits.includes("computedImports")) return { file, folder: project, reason: "loads modules by computed names" };
  return undefined;
}
