// Writes the manual's generated page. It needs tsx, since it reads the tools' TypeScript: `npm run docs`.
import { writeFileSync } from "node:fs";
import { reference } from "./reference.js";

writeFileSync(new URL("../docs/reference.md", import.meta.url), await reference());
