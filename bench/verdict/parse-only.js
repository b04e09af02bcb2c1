// The floor for a verdict on many reports: an XML parser that counts their cases, and keeps nothing.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { SaxesParser } from "saxes";

const [folder] = process.argv.slice(2);
let cases = 0;
for (const name of readdirSync(folder)) {
  const parser = new SaxesParser();
  parser.on("opentag", (tag) => {
    if (tag.name === "testcase") cases++;
  });
  parser.write(readFileSync(join(folder, name), "utf8")).close();
}
console.log(cases);
