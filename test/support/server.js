import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

export const program = (name) => fileURLToPath(new URL(`../../dist/bin/${name}.js`, import.meta.url));

/** The built server behind the SDK's own client, which checks every result against the tool's output schema. */
export async function startServer({ cwd, env, server = program("testloop-mcp") } = {}) {
  const client = new Client({ name: "testloop-tests", version: "1" });
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [server],
    cwd,
    env: { ...process.env, ...env },
  });
  await client.connect(transport);
  await client.listTools();
  return { client, pid: transport.pid, ...callsOf(client), close: () => client.close() };
}

export function callsOf(client) {
  const raw = (name, args, options) => client.callTool({ name, arguments: args }, { timeout: 300_000, ...options });
  return {
    raw,
    /** The structured result of a call that must succeed. */
    async call(name, args, options) {
      const answer = await raw(name, args, options);
      if (answer.isError) throw new Error(`${name} failed: ${answer.content[0].text}`);
      return answer.structuredContent;
    },
    /** The message of a call that must fail. */
    async refusal(name, args) {
      const answer = await raw(name, args);
      if (!answer.isError) throw new Error(`${name} succeeded: ${answer.content[0].text}`);
      return answer.content[0].text;
    },
  };
}
