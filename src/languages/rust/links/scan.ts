import { parse } from "smol-toml";
import { captures, fileNamesAmong, lex } from "../../../model/linking.ts";

export interface ManifestScan {
  /** Empty for a workspace that is no package. */
  name: string;
  isWorkspace: boolean;
  /** It is built into a library for other languages to load. */
  isNative: boolean;
  /** Package names, with the keys under which they are listed. */
  dependencies: string[];
  devDependencies: string[];
  /** The packages behind the keys of `[workspace.dependencies]`. */
  renamed: [key: string, name: string][];
  /** The paths that the manifest gives for its library, programs and build script. */
  roots: string[];
  testRoots: string[];
}

export interface SourceScan {
  /** Modules that are declared here and written in other files. */
  modules: string[];
  /** Files that `#[path]` and the `include` macros name. */
  included: string[];
  fileNames: string[];
  hasTests: boolean;
  hasDocTests: boolean;
  runsPrograms: boolean;
  drivesApplication: boolean;
}

export type Scan = ManifestScan | SourceScan;

/** A nested comment is taken to end early, which can only add links. */
const PIECES =
  /\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|\b[bc]?r(#*)"[\s\S]*?(?:"\1|$)|"[^"\\]*(?:\\[\s\S][^"\\]*)*"?|'(?:\\.[^'\n]{0,9}|[^'\\\n])'/g;
const TESTS =
  /#\[(?:\w+::)*(?:\w*test|test_case|test_matrix|quickcheck)\b|#\[cfg_attr\([^\n]{0,200}\btest\)\]|\b(?:proptest|quickcheck)!|#\[cfg\(test\)\]\s*mod \w+\s*\{/;

function contentOf(piece: string): string | undefined {
  return /^[/']/.test(piece) ? undefined : piece.slice(piece.indexOf('"') + 1, piece.lastIndexOf('"'));
}

export function scanSource(text: string): SourceScan {
  const { code, strings } = lex(text, PIECES, contentOf);
  const included = captures(code, /\b(?:path\s*=|include(?:_str|_bytes)?!\s*[([{])\s*"(\d+)"/g);
  return {
    modules: captures(code, /\bmod\s+(?:r#)?(\w+)\s*;/g),
    included: included.map((index) => strings[Number(index)] ?? ""),
    fileNames: fileNamesAmong(strings),
    hasTests: TESTS.test(code),
    hasDocTests: /^[ \t]*(?:\/\/[/!]|\*)?[ \t]?(?:```|~~~)/m.test(text) || /\bdoc\s*=\s*include_str!/.test(code),
    runsPrograms: /\bCommand::(?:new|cargo_bin)\b|\b(?:assert_cmd|escargot|trycmd|snapbox|duct|xshell)\b/.test(code),
    drivesApplication: /\b(?:fantoccini|thirtyfour|headless_chrome|chromiumoxide|testcontainers)\b/.test(code),
  };
}

type Table = Record<string, unknown>;

const tableOf = (value: unknown): Table => (typeof value === "object" && value !== null ? (value as Table) : {});
const texts = (values: unknown[]): string[] => values.filter((value) => typeof value === "string");
const pathsOf = (targets: unknown[]): string[] => texts(targets.flat().map((target) => tableOf(target).path));

/** One that does not parse is a package with no name. Being a manifest, it widens when it changes. */
function parsed(text: string): Table {
  try {
    return parse(text, { integersAsBigInt: "asNeeded" });
  } catch {
    return {};
  }
}

export function scanManifest(text: string): ManifestScan {
  const manifest = parsed(text);
  const scopes = [manifest, ...Object.values(tableOf(manifest.target)).map(tableOf)];
  const listed = (...kinds: string[]): string[] =>
    scopes
      .flatMap((scope) => kinds.flatMap((kind) => Object.entries(tableOf(scope[kind]))))
      .flatMap(([key, entry]) => texts([key, tableOf(entry).package]));
  const shared = Object.entries(tableOf(tableOf(manifest.workspace).dependencies));
  const own = tableOf(manifest.package);
  return {
    name: texts([own.name])[0] ?? "",
    isWorkspace: manifest.workspace !== undefined,
    isNative: /["'](?:cdylib|staticlib)["']/.test(text) || listed("dependencies").includes("pyo3"),
    dependencies: listed("dependencies", "build-dependencies", "build_dependencies"),
    devDependencies: listed("dev-dependencies", "dev_dependencies"),
    renamed: shared.flatMap(([key, entry]) =>
      texts([tableOf(entry).package]).map((name): [string, string] => [key, name]),
    ),
    roots: [...pathsOf([manifest.lib, manifest.bin]), ...texts([own.build])],
    testRoots: pathsOf([manifest.test]),
  };
}
