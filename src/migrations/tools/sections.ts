import { inTurn, type MigrationTool } from "../shelf.ts";

/** A tool whose files hold both directions, under marker lines. Such tools find the markers line by line too. */
export function sectioned(up: RegExp, down: RegExp, path: RegExp = /\.sql$/i): MigrationTool {
  const marked = new RegExp(`${up.source}|${down.source}`, "im");
  return async (shelf) =>
    inTurn(await shelf.take(path, marked), (file) =>
      shelf.migration(file, undefined, (text) => {
        const sections = [{ firstLine: 1, isUp: true, lines: [] as string[] }];
        text.split(/\r\n?|\n/).forEach((line, index) => {
          if (marked.test(line)) sections.push({ firstLine: index + 2, isUp: up.test(line), lines: [] });
          else sections.at(-1)?.lines.push(line);
        });
        return sections.flatMap(({ firstLine, isUp, lines }) =>
          isUp ? shelf.sql(lines.join("\n"), { firstLine }) : [],
        );
      }),
    );
}
