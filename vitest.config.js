import { defineConfig } from "vitest/config";
import ForbidSkips from "./test/support/forbid-skips.js";

export default defineConfig({
  test: {
    include: ["test/**/*.test.{js,ts}"],
    exclude: ["test/fixtures/**"],
    // Most tests start real runners and compilers.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    maxWorkers: 2,
    reporters: process.env.TESTLOOP_NO_SKIPS ? ["default", new ForbidSkips()] : ["default"],
  },
});
