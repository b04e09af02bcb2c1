import type { Tool as ListedTool, ToolAnnotations } from "@modelcontextprotocol/server";
import { z } from "zod";
import type { Plugins } from "../model/context.ts";
import { inputSchema, outputSchema, type Tool } from "../tools/tool.ts";

const HINTS: Record<Tool["effect"], ToolAnnotations> = {
  "read-only": { readOnlyHint: true, destructiveHint: false, idempotentHint: true, openWorldHint: false },
  "adds-files": { readOnlyHint: false, destructiveHint: false, idempotentHint: false, openWorldHint: false },
  // A project's tests may do anything that its owner can.
  "runs-code": { readOnlyHint: false, destructiveHint: true, idempotentHint: false, openWorldHint: true },
};

export function describeTool(tool: Tool, plugins: Plugins): ListedTool {
  return {
    name: tool.name,
    title: tool.title,
    description: tool.description,
    inputSchema: jsonSchema(inputSchema(tool, plugins)),
    outputSchema: jsonSchema(outputSchema(tool)),
    annotations: HINTS[tool.effect],
  };
}

/** With no `$schema`, which some clients refuse, and open to more fields, which later releases may add. */
function jsonSchema(schema: z.ZodObject): ListedTool["inputSchema"] {
  const { $schema: _, ...rest } = z.toJSONSchema(schema, {
    io: "input",
    override: ({ jsonSchema: node }) => {
      if (node.maximum === Number.MAX_SAFE_INTEGER) delete node.maximum;
      if (node.minimum === Number.MIN_SAFE_INTEGER) delete node.minimum;
    },
  });
  return rest as ListedTool["inputSchema"];
}
