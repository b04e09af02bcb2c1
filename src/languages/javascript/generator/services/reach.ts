import ts from "typescript";
import { type Analysis, importsOf, isOwn } from "../program.ts";
import { bindingsOf, mentionsIn, ownModule, requiredBy } from "./bindings.ts";

const PACKAGES = [
  "@prisma/client mongoose mongodb pg postgres mysql mysql2 sqlite3 better-sqlite3 knex sequelize typeorm kysely",
  "redis ioredis @supabase/supabase-js firebase-admin bull bullmq amqplib kafkajs",
  "axios got ky node-fetch cross-fetch superagent undici nodemailer stripe twilio @sendgrid/mail aws-sdk",
  "fs fs-extra",
  // These read the clock or draw a salt, so no test could know their results.
  "jsonwebtoken express-jwt passport bcrypt bcryptjs argon2",
].flatMap((line) => line.split(" "));

export function isOutwardPackage(specifier: string): boolean {
  const name = specifier.replace(/^node:/, "");
  return name.startsWith("@aws-sdk/") || PACKAGES.some((known) => name === known || name.startsWith(`${known}/`));
}

/** Says which of a module's exports reach a database, the network or files. */
export class Reach {
  readonly #analysis: Analysis;
  readonly #known = new Map<string, boolean>();

  constructor(analysis: Analysis) {
    this.#analysis = analysis;
  }

  /** A quick look, which spares a plain library the rest. */
  isPossible(): boolean {
    return this.#analysis.program
      .getSourceFiles()
      .some((file) => isOwn(file) && (/\bfetch\(/.test(file.text) || importsOf(file.text).some(isOutwardPackage)));
  }

  /** `name` is that of the export, or undefined for any. */
  through(specifier: string, name: string | undefined, from: ts.SourceFile): boolean {
    const file = ownModule(this.#analysis, specifier, from);
    if (!file) return isOutwardPackage(specifier);
    if (file === this.#analysis.file) return false;
    const key = `${file.fileName} ${name}`;
    if (!this.#known.has(key)) {
      // A cycle of imports adds nothing.
      this.#known.set(key, false);
      this.#known.set(key, this.#exportReaches(file, name));
    }
    return this.#known.get(key) ?? false;
  }

  #exportReaches(file: ts.SourceFile, name: string | undefined): boolean {
    const declaring = (wanted: string): ts.Statement[] => file.statements.filter((one) => declares(one, wanted));
    const bindings = bindingsOf(file);
    const named = name === undefined ? [] : declaring(name);
    const open = new Set(named.length > 0 ? named : file.statements);
    for (const statement of open) {
      if (this.#passesOn(statement, name)) return true;
      for (const { text, parent } of mentionsIn(statement)) {
        const binding = bindings.find(({ local }) => local.text === text);
        const member = ts.isPropertyAccessExpression(parent) ? parent.name.text : undefined;
        const specifier = binding?.specifier ?? requiredBy(ts.isCallExpression(parent) ? parent : undefined);
        if (specifier !== undefined && this.through(specifier, binding?.path[0] ?? member, file)) return true;
        const homes = binding ? [] : declaring(text);
        if (text === "fetch" && !binding && homes.length === 0) return true;
        for (const home of homes) open.add(home);
      }
    }
    return false;
  }

  #passesOn(statement: ts.Statement, name: string | undefined): boolean {
    if (!ts.isExportDeclaration(statement) || !statement.moduleSpecifier) return false;
    const { exportClause: clause, moduleSpecifier } = statement;
    const follow = (inner: string | undefined): boolean =>
      this.through((moduleSpecifier as ts.StringLiteral).text, inner, statement.getSourceFile());
    if (!clause) return follow(name);
    if (ts.isNamespaceExport(clause)) return (name ?? clause.name.text) === clause.name.text && follow(undefined);
    return clause.elements.some(
      (one) => (name ?? one.name.text) === one.name.text && follow((one.propertyName ?? one.name).text),
    );
  }
}

function declares(statement: ts.Statement, name: string): boolean {
  if (ts.isExportAssignment(statement)) return name === "default";
  if (ts.isVariableStatement(statement))
    return statement.declarationList.declarations.some((one) =>
      one.name
        .getText()
        .split(/[^\w$]+/)
        .includes(name),
    );
  if (ts.isFunctionDeclaration(statement) || ts.isClassDeclaration(statement) || ts.isEnumDeclaration(statement)) {
    const isDefault = (ts.getCombinedModifierFlags(statement) & ts.ModifierFlags.Default) !== 0;
    return statement.name?.text === name || (isDefault && name === "default");
  }
  const assignment = ts.isExpressionStatement(statement) ? statement.expression : undefined;
  return (
    assignment !== undefined &&
    ts.isBinaryExpression(assignment) &&
    assignment.left.getText().replace(/^(module\.)?exports\./, "") === name
  );
}
