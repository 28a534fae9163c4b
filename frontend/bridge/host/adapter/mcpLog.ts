/** Finds out what goes wrong with the servers of the harness's own MCP client, which tells only its log. */
import { safely } from "../safely";
import type { Context, LogMessage, McpStatus } from "./types";

const EVERY_LEVEL = 3;
const LOG_LINE = /^mcp-client\(([\w-]+)\): (.*)/s;

interface LogListener {
  failed(server: string, reason: string): void;
  /** Reports that a server works again. The client does not log a first success. */
  recovered(server: string): void;
}

export class McpLog {
  constructor(private readonly ctx: Context) {}

  /** Tells `listener` what has been logged so far, and then each new event. */
  follow(listener: LogListener): void {
    const { ctx } = this;

    function readLog({ type, args }: LogMessage): void {
      const [, server, text = ""] = (typeof args[0] === "string" && args[0].match(LOG_LINE)) || [];
      if (server && (type === "warn" || type === "error")) listener.failed(server, text);
      else if (server && text.startsWith("reconnected")) listener.recovered(server);
    }

    function readStatus({ serverName, phase, error }: McpStatus): void {
      if (phase === "connected") listener.recovered(serverName);
      else if (error) listener.failed(serverName, `connection failed: ${error}`);
    }

    ctx.logger.buffer?.forEach(readLog);
    ctx.logger.exporter({
      levels: { default: EVERY_LEVEL },
      export: (message) => safely("read the log", () => readLog(message)),
    });
    ctx.get("mcpStatus")?.list().forEach(readStatus);
    ctx.on("mcp/status", (status) => safely("read a server's status", () => readStatus(status)));
  }
}
