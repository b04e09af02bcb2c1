import { captures, fileNamesAmong, lex, namesAmong } from "../../../model/linking.ts";

export interface Scan {
  package: string;
  /** Its top-level types. */
  types: string[];
  /** Packages that it imports with `*`. */
  opened: string[];
  /** Every capitalised word, since a type of the same package needs no import. */
  words: string[];
  /** Qualified names, from imports, code and strings. */
  qualified: string[];
  fileNames: string[];
  hasTests: boolean;
  /** It declares no top-level type that can have instances. */
  isAbstract: boolean;
  /** Why it depends on more than it names. */
  reach?: Omit<Reach, "sign">;
}

interface Reach {
  sign: RegExp;
  reason: string;
  /** The sign is an everyday one outside test code. */
  onlyInTests?: boolean;
  /** What it calls may be written in any language. */
  isOutside?: boolean;
}

const REACHES: readonly Reach[] = [
  {
    sign: /\b(?:org\.openqa\.selenium|com\.microsoft\.playwright|com\.codeborne\.selenide|com\.intuit\.karate|(?:Docker)?ComposeContainer|ImageFromDockerfile)\b/,
    reason: "drives a running application",
    onlyInTests: true,
    isOutside: true,
  },
  {
    sign: /\borg\.springframework\.(?:boot\.(?:[a-z]+\.){0,3}test\.(?:context|autoconfigure)|test\.context|modulith)\b|@(?:SpringBootTest|Web(?:Mvc|Flux)Test|Data\w+Test|ContextConfiguration|SpringJUnit\w*Config)\b|\bSpringApplication(?:Builder\b|\.run\b|\()|\bnew \w+ApplicationContext\(/,
    reason: "boots the Spring application",
  },
  {
    sign: /@(?:Quarkus\w*Test|MicronautTest|HelidonTest|EnableWeld|EnableAutoWeld)\b|\b(?:Arquillian\w*|SeContainerInitializer|JerseyTest|DropwizardAppExtension|createEntityManagerFactory)\b/,
    reason: "boots the application",
  },
  {
    sign: /\b(?:io\.cucumber|com\.tngtech\.archunit|org\.reflections|io\.github\.classgraph|SelectPackages|ClassPathScanning\w+)\b/,
    reason: "scans for classes",
  },
  { sign: /\bio\.restassured\b/, reason: "calls a server", onlyInTests: true },
  { sign: /\bProcessBuilder\b|\bgetRuntime\(\)\.exec\b/, reason: "runs programs", onlyInTests: true },
  {
    sign: /\bServiceLoader\.load|\bFlyway\.configure\b|\bClass::forName|(?:\bClass\.forName|\.loadClass)\((?!\s*"\d+"\s*[,)])/,
    reason: "loads classes by computed names",
  },
];

const PIECES =
  /\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|"""(?:[^"\\]+|\\[\s\S]|"(?!""))*(?:""")?|"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|'(?:\\.[^'\n]{0,5}|[^'\\\n])'/g;
const NAMES = /[A-Za-z_$\u0080-\uffff][\w$.\u0080-\uffff]*/g;
const TESTS =
  /@(?:[\w.]*Test|TestFactory|TestTemplate|Theory|Property|RunWith|Suite|Nested)\b|\b(?:extends|implements)\s+[\w.]*(?:Test|Contract|Spec)/;

export function scanSource(text: string, isTestCode: boolean): Scan {
  const { code, strings } = lex(text, PIECES, (piece) => (piece.startsWith('"') ? piece.slice(1, -1) : undefined));
  const { types, isAbstract } = topLevelOf(code);
  const names = [...new Set(code.match(NAMES))];
  // A string may name a class: for reflection, for `@MethodSource`, or in an expression.
  const quoted = namesAmong(strings, /\.[A-Z]/).flatMap((one) => one.match(NAMES) ?? []);
  const reach = REACHES.find(({ sign, onlyInTests }) => (isTestCode || !onlyInTests) && sign.test(code));
  return {
    package: /\bpackage\s+([^\s;]+)/.exec(code)?.[1] ?? "",
    types,
    opened: captures(code, /\bimport\s+([^\s;*]+)\.\*/g),
    words: [...new Set(names.map((name) => name.split(".", 1)[0] ?? "").filter((word) => !/^[a-z]/.test(word)))],
    qualified: qualifiedAmong([...names, ...quoted]),
    fileNames: fileNamesAmong(strings),
    isAbstract,
    hasTests: TESTS.test(code) && (!isAbstract || /\bstatic\s+(?:final\s+)?class\s+\w+\s+extends\s+\w*Test/.test(code)),
    reach: reach && { reason: reach.reason, isOutside: reach.isOutside },
  };
}

/** Settings name classes for a framework to load: services, extensions, beans, appenders. */
export function scanResource(text: string): Scan {
  return { ...scanSource("", false), qualified: qualifiedAmong(text.match(NAMES) ?? []) };
}

/** Each is cut after its first capitalised part, which is the top-level type. */
function qualifiedAmong(names: readonly string[]): string[] {
  const found = new Set<string>();
  for (const name of names) {
    const type = /^(?:[a-z][^.]*\.)+[^a-z.][^.$]*/.exec(name)?.[0];
    if (type && !/^(?:java|this)\./.test(type)) found.add(type);
  }
  return [...found];
}

function topLevelOf(code: string): { types: string[]; isAbstract: boolean } {
  const types: string[] = [];
  let isAbstract = true;
  let depth = 0;
  for (const [token, abstract, kind, name] of code.matchAll(
    /[{}]|(?<![.\w])(abstract\s+(?:public\s+|sealed\s+)?)?(class|interface|enum|record|object)\s+([^\s<({:;}]+)/g,
  )) {
    if (token === "{") depth++;
    else if (token === "}") depth = Math.max(0, depth - 1);
    else if (depth === 0 && name) {
      types.push(name);
      if (!abstract && kind !== "interface") isAbstract = false;
    }
  }
  return { types, isAbstract };
}
