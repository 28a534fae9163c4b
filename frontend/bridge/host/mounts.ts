/** Tells the daemon about the MCP servers that it does not connect itself: their rows, their tools and their log. */
import type { ToolHost } from "./adapter";
import type { Daemon } from "./daemon";
import type { Handovers } from "./handover";
import { createReporter } from "./reporter";

const LINES_KEPT = 6;

export function reportMounts(
  host: ToolHost,
  daemon: Daemon,
  isOurTool: (name: string) => boolean,
  handovers: Handovers,
): void {
  /** Holds what has gone wrong with each server since it last worked. */
  const log = new Map<string, string[]>();
  let knownTools = new Set<string>();

  const reportSoon = createReporter(host, daemon, async () => {
    const tools = host.tools.shared().filter(({ name }) => name.startsWith("mcp__") && !isOurTool(name));
    // A first success is not logged, so a row that has been corrected shows it only by gaining tools.
    for (const name of log.keys()) {
      const isNew = (tool: { name: string }) => tool.name.startsWith(`mcp__${name}__`) && !knownTools.has(tool.name);
      if (tools.some(isNew)) log.delete(name);
    }
    knownTools = new Set(tools.map(({ name }) => name));
    const servers = host.mcpClient.configuredServers();
    for (const { name, isRejected } of servers) {
      if (isRejected && !log.has(name)) log.set(name, ["loading failed: the harness rejected this row"]);
    }
    return {
      type: "mounts",
      rows: servers.map(({ row }) => row),
      tools,
      log: Object.fromEntries(log),
      handedOver: handovers.mountedNames(),
      sharesResources: host.mcpResources.isAvailable(),
      folder: process.cwd(),
    };
  });

  host.mcpLog.follow({
    failed(server, reason) {
      log.set(server, [...(log.get(server) ?? []), reason].slice(-LINES_KEPT));
      reportSoon();
    },
    recovered(server) {
      log.delete(server);
      reportSoon();
    },
  });
  host.tools.onChange(reportSoon);
  host.mcpClient.onChange(reportSoon);
  handovers.onChange(reportSoon);
}
