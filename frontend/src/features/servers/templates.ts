import type { Json } from "../../wire/words";

const variable = (name: string) => `\${${name}}`;

/** Lists well-known servers, from their makers' own packages. Choosing one only fills in the form. */
export const TEMPLATES: Record<string, Json> = {
  filesystem: {
    command: "npx",
    args: ["-y", "@modelcontextprotocol/server-filesystem", variable("CLAUDE_PROJECT_DIR")],
  },
  fetch: { command: "uvx", args: ["mcp-server-fetch"] },
  github: {
    type: "http",
    url: "https://api.githubcopilot.com/mcp/",
    headers: { Authorization: `Bearer ${variable("GITHUB_TOKEN")}` },
  },
  memory: { command: "npx", args: ["-y", "@modelcontextprotocol/server-memory"] },
  playwright: { command: "npx", args: ["-y", "@playwright/mcp"] },
  time: { command: "uvx", args: ["mcp-server-time"] },
};
