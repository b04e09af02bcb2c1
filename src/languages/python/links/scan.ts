import { captures, fileNamesAmong, lex, namesAmong } from "../../../model/linking.ts";

export interface SourceScan {
  /** Dotted names, with a dot in front for each level of a relative import. `from a import b` is `a.b`. */
  imports: string[];
  /** Strings that may name modules: targets of patches, plug-ins, settings. */
  named: string[];
  fileNames: string[];
  traits: Trait[];
}

export interface SettingsScan {
  /** Modules that pytest loads for every test. */
  plugins: string[];
  testPatterns: string[];
  runsDoctests: boolean;
  setsPath: boolean;
  setsUpDjango: boolean;
}

export type Scan = SourceScan | SettingsScan;

const TRAITS = {
  tests: /^[ \t]*(?:(?:async )?def test|class (?:Test|\w+\([^()]*Test))/m,
  computedImports:
    /\b(?:import_module|__import__|import_string|importorskip)\((?!\s*"\d+"\s*[,)])|\b(?:iter_modules|walk_packages|(?:iter_)?entry_points|spec_from_file_location|SourceFileLoader|run_module|run_path|autodiscover\w*|load_entry_point)\(|(?<![.\w])exec\(/,
  programs: /\b(?:subprocess|pexpect|pytester|testdir|script_runner|create_subprocess_\w+|os\.(?:system|popen))\b/,
  interpreter: /\bsys\.executable\b/,
  path: /\bsys\.path\b|\bsyspath_prepend\b/,
  browserFixture: /\bdef test\w*\([^()]*\b(?:page|browser|live_server|selenium)\b/,
};
export type Trait = keyof typeof TRAITS | "doctests";

const PIECES =
  /#.*|"""(?:[^"\\]+|\\[\s\S]|"(?!""))*(?:""")?|'''(?:[^'\\]+|\\[\s\S]|'(?!''))*(?:''')?|"[^"\\\n]*(?:\\[\s\S][^"\\\n]*)*"?|'[^'\\\n]*(?:\\[\s\S][^'\\\n]*)*'?/g;
const IMPORT =
  /(?:^|[;:])[ \t]*(?:from\b([^\n;:"]{1,300}?)\bimport\b[ \t]*(\([^()]*\)|[^\n;]*)|import[ \t]([^\n;]*))/gm;
const DOTTED = /^\.*[\p{L}_][\p{L}\d_]*(?:[.:][\p{L}\d_]+)*$/u;
/** Where one of these occurs, a string of one word may be a module too. */
const TAKES_MODULES = /\b(?:import_module|__import__|importorskip|pytest_plugins|INSTALLED_APPS|from_object)\b/;

function contentOf(piece: string): string | undefined {
  if (piece.startsWith("#")) return undefined;
  const quotes = piece.startsWith('"""') || piece.startsWith("'''") ? 3 : 1;
  return piece.slice(quotes, -quotes);
}

function importsIn(code: string): string[] {
  return [...code.replaceAll("\\\n", " ").matchAll(IMPORT)].flatMap(([, from, members, modules]) => {
    const names = (members ?? modules ?? "").split(",").flatMap((one) => /[^\s()]+/.exec(one) ?? []);
    const parent = from?.replace(/\s/g, "");
    return parent ? names.map((name) => (parent.endsWith(".") ? parent + name : `${parent}.${name}`)) : names;
  });
}

export function scanSource(text: string): SourceScan {
  const { code, strings } = lex(text.replace(/\r\n?/g, "\n"), PIECES, contentOf);
  const examples = strings.filter((one) => one.includes(">>> ")).flatMap((one) => captures(one, />>> (.*)/g));
  const takesModules = TAKES_MODULES.test(code) || strings.includes("-m");
  const traits = (Object.keys(TRAITS) as (keyof typeof TRAITS)[]).filter((trait) => TRAITS[trait].test(code));
  const runsExamples = examples.length > 0;
  return {
    imports: namesAmong(importsIn(code), /./),
    named: [
      ...namesAmong(strings, DOTTED)
        .filter((name) => takesModules || /\w[.:]/.test(name))
        .map((name) => name.replace(":", ".")),
      ...importsIn(examples.join("\n")),
    ],
    fileNames: fileNamesAmong(strings),
    traits: runsExamples ? [...traits, "doctests"] : traits,
  };
}

/** TOML and INI are read alike, since only a few words of them matter. */
export function scanSettings(text: string): SettingsScan {
  const entryPoints = /pytest11["'\]]*[ \t]*=?([^[]*)/.exec(text)?.[1] ?? "";
  const patterns = /^python_files[ \t]*[=:][ \t]*(\[[^\]]*\]|.*(?:\r?\n[ \t].*)*)/m.exec(text)?.[1] ?? "";
  return {
    plugins: [...captures(text, /[\s"']-p[\s"',]*([\w.]+)/g), ...captures(entryPoints, /=[ \t"']*([\w.]+)/g)],
    testPatterns: patterns.split(/[\s"',]+/).filter((word) => /\.py$|\*$/.test(word)),
    runsDoctests: text.includes("--doctest-modules"),
    setsPath: /pythonpath/i.test(text),
    setsUpDjango: /DJANGO_SETTINGS_MODULE|--ds[= ]/.test(text),
  };
}
