import type { Runner } from "../../../model/run.ts";
import { jest } from "./jest.ts";
import { mocha } from "./mocha.ts";
import { nodeTest } from "./node-test.ts";
import { playwright } from "./playwright.ts";
import { vitest } from "./vitest.ts";

export const runners: readonly Runner[] = [jest, vitest, mocha, nodeTest, playwright];
