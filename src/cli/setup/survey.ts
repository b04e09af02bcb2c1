import { join } from "node:path";
import { exists, readText } from "../../system/files.ts";
import { checkServer } from "./check.ts";
import { type Client, type Finding, type Machine, usualFile } from "./client.ts";
import { claudeDesktop } from "./clients/claude-desktop.ts";
import { CLIENTS } from "./clients/index.ts";
import { asFindings, type Section } from "./report.ts";
import { isOurs, type Server, serversFor } from "./servers.ts";

/** What each client's files say of us. */
export async function surveyClients(machine: Machine): Promise<Section[]> {
  const sections: Section[] = [];
  for (const client of CLIENTS) {
    for (const path of await filesOf(client, machine)) {
      const isThere = await exists(path);
      sections.push({
        heading: `${client.title}: ${path}${isThere ? "" : " (no file)"}`,
        findings: isThere ? await surveyFile(client, path, machine).catch(asFindings) : [],
      });
    }
  }
  const works = sections.some(({ findings }) => findings.some(({ level }) => level === "ok"));
  const closing: Finding = {
    level: "warning",
    text: `No client has a working entry. Run \`testloop init CLIENT\` with ${CLIENTS.map(({ id }) => id).join(", ")}.`,
  };
  return [...sections, ...(await strayEntry(machine, works)), { findings: works ? [] : [closing] }];
}

async function filesOf(client: Client, machine: Machine): Promise<Set<string>> {
  const files = new Set([usualFile(client, machine), client.userFile(machine)]);
  const other = client.otherProjectFile && join(machine.cwd, client.otherProjectFile);
  // It need not exist, nor name us.
  if (other && (await serversAt(client, other, machine).catch(() => [])).some(isOurs)) files.add(other);
  return files;
}

async function serversAt(client: Client, path: string, machine: Machine): Promise<Server[]> {
  return serversFor(client, client.syntax.parse(await readText(path), path), machine);
}

async function surveyFile(client: Client, path: string, machine: Machine): Promise<Finding[]> {
  const servers = await serversAt(client, path, machine);
  const ours = servers.filter(isOurs);
  const init = `\`testloop init ${client.id}${path === usualFile(client, machine) || !client.projectFile ? "" : " --user"}\``;
  if (ours.length === 0) {
    const others = servers.length > 0 ? `, only ${servers.map(({ name }) => name).join(", ")}` : "";
    return [{ level: "warning", text: `The file exists but has no testloop server${others}. ${init} adds it.` }];
  }
  const findings = (await Promise.all(ours.map((server) => checkServer(server, client, machine)))).flat();
  return findings.map((one) =>
    one.level === "error" ? { ...one, text: `${one.text} Mend the entry, or remove it and run ${init}.` } : one,
  );
}

/** The Go server's instructions name this file, which no client reads. */
async function strayEntry(machine: Machine, worksElsewhere: boolean): Promise<Section[]> {
  const path = join(machine.home, ".claude", "claude_desktop_config.json");
  if (!(await serversAt(claudeDesktop, path, machine).catch(() => [])).some(isOurs)) return [];
  const text =
    "It has a testloop entry, but neither Claude Code nor Claude Desktop reads this file. " +
    "Remove the entry, and run `testloop init claude` or `testloop init claude-desktop`.";
  return [{ heading: `Wrong place: ${path}`, findings: [{ level: worksElsewhere ? "warning" : "error", text }] }];
}
