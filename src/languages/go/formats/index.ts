import { goJson } from "./json.ts";
import { goText } from "./text.ts";

export const formats = [goJson, goText];
