import { dirname, sep } from "node:path";
import ts from "typescript";
import { UserError } from "../../../model/errors.ts";
import { forwardSlashes } from "../../../model/text.ts";

export interface Analysis {
  program: ts.Program;
  checker: ts.TypeChecker;
  file: ts.SourceFile;
  /** The project's own compiler settings, where it has some. */
  config?: { path: string; parsed: ts.ParsedCommandLine };
}

export function isTypeScript(path: string): boolean {
  return /\.[cm]?tsx?$/.test(path);
}

/** Whether the file is the project's own code, as against a package's or a declaration. */
export function isOwn(file: ts.SourceFile): boolean {
  return !file.isDeclarationFile && !file.fileName.includes("/node_modules/");
}

export function parse(path: string, text: string): ts.SourceFile {
  return ts.createSourceFile(path, text, ts.ScriptTarget.Latest, true);
}

export function lineOf(node: ts.Node, position = node.getStart()): number {
  return node.getSourceFile().getLineAndCharacterOfPosition(position).line + 1;
}

export function walk(node: ts.Node, visit: (node: ts.Node) => void): void {
  visit(node);
  node.forEachChild((child) => walk(child, visit));
}

export function readConfig(path: string, top: string): Analysis["config"] {
  const found = ts.findConfigFile(dirname(path), ts.sys.fileExists);
  if (!found?.startsWith(forwardSlashes(top + sep))) return undefined;
  const read = (config: string): Analysis["config"] => {
    const parsed = ts.getParsedCommandLineOfConfigFile(config, undefined, {
      ...ts.sys,
      onUnRecoverableConfigFileDiagnostic: () => {},
    });
    return parsed && { path: config, parsed };
  };
  const nearest = read(found);
  // A solution file holds no sources itself; one of the projects that it refers to does.
  const referred =
    nearest?.parsed.projectReferences?.map((reference) => read(ts.resolveProjectReferencePath(reference))) ?? [];
  return [nearest, ...referred].find((config) => config?.parsed.fileNames.includes(forwardSlashes(path))) ?? nearest;
}

/** Loads a source file, and what it imports, into the type checker. */
export function analyse(path: string, text: string, top: string, aliases: ts.MapLike<string[]> = {}): Analysis {
  const config = readConfig(path, top);
  const { baseUrl, pathsBasePath = top, experimentalDecorators } = config?.parsed.options ?? {};
  const paths = { ...aliases, ...config?.parsed.options.paths };
  // Our own settings, which read any project. The project's apply when the tests are type-checked.
  const options: ts.CompilerOptions = {
    ...{ paths, baseUrl, pathsBasePath, experimentalDecorators },
    ...{ allowJs: true, noEmit: true, strict: true, maxNodeModuleJsDepth: 0, jsx: ts.JsxEmit.Preserve },
    ...{
      target: ts.ScriptTarget.ESNext,
      module: ts.ModuleKind.Preserve,
      moduleResolution: ts.ModuleResolutionKind.Bundler,
    },
    lib: ["lib.es2023.d.ts", ...(isTypeScript(path) ? ["lib.webworker.d.ts"] : [])],
    types: [],
  };
  const host = ts.createCompilerHost(options, true);
  const { readFile } = host;
  host.readFile = (name) => (name === forwardSlashes(path) ? text : readFile(name));
  host.jsDocParsingMode = ts.JSDocParsingMode.ParseForTypeInfo;
  const program = ts.createProgram([path], options, host);
  const file = program.getSourceFile(path);
  if (!file) throw new UserError(`${path} could not be read as JavaScript or TypeScript.`);
  const [fault] = program.getSyntacticDiagnostics(file);
  if (fault) {
    const { line, character } = file.getLineAndCharacterOfPosition(fault.start);
    const message = ts.flattenDiagnosticMessageText(fault.messageText, " ");
    throw new UserError(
      `${path}:${line + 1}:${character + 1} has a syntax error: ${message}`,
      "Mend it and call again.",
    );
  }
  return { program, checker: program.getTypeChecker(), file, config };
}

/** The specifiers that a file imports or requires. */
export function importsOf(text: string): string[] {
  return [...new Set(ts.preProcessFile(text, true, true).importedFiles.map((imported) => imported.fileName))];
}
