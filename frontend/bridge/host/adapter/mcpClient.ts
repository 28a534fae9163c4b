/** Reads the servers that are configured for the harness's own MCP client, and mounts further ones on it. */
import type { LoadedRow } from "../../../src/wire/schema";
import type { With } from "./types";

const PACKAGE = "@deepseek-ai/dsh-mcp-client";
const [ACTIVE, FAILED] = [2, 3];

export interface MountedServer {
  unmount(): Promise<unknown>;
}

interface ConfiguredServer {
  name: string;
  row: LoadedRow;
  /** Says that the harness refused to load the row. */
  isRejected: boolean;
}

export class McpClient {
  constructor(private readonly ctx: With<"loader">) {}

  /** Resolves once the client has made its first attempt to connect. */
  async mount(config: object): Promise<MountedServer> {
    const fiber = this.ctx.plugin(await this.ctx.loader.import(PACKAGE), config);
    await fiber;
    return { unmount: () => fiber.dispose() };
  }

  enabledServerNames(): string[] {
    return this.entries()
      .filter(({ disabled }) => !disabled)
      .map(({ fiber }) => String(fiber?.config?.serverName));
  }

  /** Lists the configured servers, except those that are still loading. */
  configuredServers(): ConfiguredServer[] {
    return this.entries().flatMap(({ options, disabled, fiber }) => {
      if (!(disabled || fiber?.state === ACTIVE || fiber?.state === FAILED)) return [];
      const written = options.config ?? {};
      // The fiber's configuration has the expressions evaluated, and also defaults that nobody wrote.
      const config = Object.fromEntries(Object.keys(written).map((key) => [key, fiber?.config?.[key] ?? written[key]]));
      const isRejected = !disabled && fiber?.state === FAILED;
      return { name: String(written.serverName), row: { id: options.id, disabled, config }, isRejected };
    });
  }

  /** Calls `listener` whenever the configured servers may have changed. */
  onChange(listener: () => void): void {
    this.ctx.on("internal/status", listener, { global: true });
  }

  private entries() {
    return [...this.ctx.loader.entries()].filter(({ options }) => options.name === PACKAGE);
  }
}
