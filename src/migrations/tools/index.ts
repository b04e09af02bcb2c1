import type { MigrationTool } from "../shelf.ts";
import { alembic } from "./alembic.ts";
import { dbmate } from "./dbmate.ts";
import { diesel } from "./diesel.ts";
import { django } from "./django.ts";
import { drizzle } from "./drizzle.ts";
import { flyway } from "./flyway.ts";
import { golangMigrate } from "./golang-migrate.ts";
import { goose } from "./goose.ts";
import { inCode } from "./in-code.ts";
import { liquibase } from "./liquibase/index.ts";
import { markedSql, plainSql } from "./plain-sql.ts";
import { prisma } from "./prisma.ts";

/** A file goes to the first tool that takes it, so those that know theirs by content come first. */
export const MIGRATION_TOOLS: readonly MigrationTool[] = [
  liquibase,
  goose,
  dbmate,
  markedSql,
  flyway,
  prisma,
  drizzle,
  golangMigrate,
  diesel,
  alembic,
  django,
  plainSql,
  inCode,
];
