// Vitest compiles a reporter as an ES module, which would break the bundled CommonJS file.
import { createRequire } from "node:module";

export default createRequire(import.meta.url)(process.env.TESTLOOP_LAB_SETUP);
