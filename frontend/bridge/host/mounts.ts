/** Tells the daemon about the MCP servers that it does not connect itself: their rows, their tools and their log. */
import type { LoadedRow } from "../../src/wire/schema";
import type { LogMessage, McpStatus, With } from "./adapter/types";
import type { Daemon } from "./daemon";
import type { Handovers } from "./handover";
import type { Registry } from "./registrations";
import { reporter } from "./reporter";
import { safely } from "./safely";

export const CLIENT = "@deepseek-ai/dsh-mcp-client";
const [ACTIVE, FAILED] = [2, 3];
const EVERY_LEVEL = 3;
const LINES_KEPT = 6;
const LOG_LINE = /^mcp-client\(([\w-]+)\): (.*)/s;

export function reportMounts(
  ctx: With<"tools" | "loader">,
  daemon: Daemon,
  ours: Registry,
  handovers: Handovers,
): void {
  /** What has gone wrong with each server since it last worked. The client tells only its log. */
  const log = new Map<string, string[]>();
  let hadTools = new Set<string>();
  const others = () => ctx.tools.schemas().filter(({ name }) => name.startsWith("mcp__") && !ours.has(name));

  function rows(): LoadedRow[] {
    return [...ctx.loader.entries()].flatMap(({ options, disabled, fiber }) => {
      if (options.name !== CLIENT || !(disabled || fiber?.state === ACTIVE || fiber?.state === FAILED)) return [];
      const written = options.config ?? {};
      if (!disabled && fiber?.state === FAILED && !log.has(String(written.serverName))) {
        log.set(String(written.serverName), ["loading failed: the harness rejected this row"]);
      }
      // The fiber's configuration has the expressions evaluated, and also defaults that nobody wrote.
      const config = Object.fromEntries(Object.keys(written).map((key) => [key, fiber?.config?.[key] ?? written[key]]));
      return [{ id: options.id, disabled, config }];
    });
  }

  const reportSoon = reporter(ctx, daemon, async () => {
    const tools = others().map(({ name, description, parameters }) => ({ name, description, inputSchema: parameters }));
    // A first success is not logged, so a row that has been corrected shows it only by gaining tools.
    for (const name of log.keys()) {
      const isNew = (tool: { name: string }) => tool.name.startsWith(`mcp__${name}__`) && !hadTools.has(tool.name);
      if (tools.some(isNew)) log.delete(name);
    }
    hadTools = new Set(tools.map(({ name }) => name));
    const sharesResources = ctx.get("mcpResources") !== undefined;
    return {
      type: "mounts",
      rows: rows(),
      tools,
      log: Object.fromEntries(log),
      handedOver: handovers.mounted(),
      sharesResources,
    };
  });

  function note(server: string, trouble: string | undefined): void {
    if (trouble === undefined) log.delete(server);
    else log.set(server, [...(log.get(server) ?? []), trouble].slice(-LINES_KEPT));
    reportSoon();
  }

  function readLog({ type, args }: LogMessage): void {
    const [, server, text = ""] = (typeof args[0] === "string" && args[0].match(LOG_LINE)) || [];
    if (server && (type === "warn" || type === "error")) note(server, text);
    else if (server && text.startsWith("reconnected")) note(server, undefined);
  }

  function readStatus({ serverName, phase, error }: McpStatus): void {
    if (phase === "connected") note(serverName, undefined);
    else if (error) note(serverName, `connection failed: ${error}`);
  }

  ctx.logger.buffer?.forEach(readLog);
  ctx.logger.exporter({
    levels: { default: EVERY_LEVEL },
    export: (message) => safely("read the log", () => readLog(message)),
  });
  ctx.get("mcpStatus")?.list().forEach(readStatus);
  ctx.on("mcp/status", (status) => safely("read a server's status", () => readStatus(status)));
  ctx.on("tools/change", reportSoon);
  ctx.on("internal/status", reportSoon, { global: true });
  handovers.onChange(reportSoon);
}
