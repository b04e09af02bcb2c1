// Started by watchdog.sh once testloop has died with no chance to clear up.
import { readFileSync } from "node:fs";
import { clear } from "./clear.ts";

clear(JSON.parse(readFileSync(0, "utf8")));
