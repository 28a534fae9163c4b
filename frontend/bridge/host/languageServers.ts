/** Forwards a call of the `lsp` tool, with the sandbox that its server is to run in. */
import type { ToolCall, ToolHost } from "./adapter";
import { type Daemon, LONG_TIMEOUT_MS } from "./daemon";
import { sessionFields } from "./sessionFields";

export async function askLanguageServer(
  host: ToolHost,
  daemon: Daemon,
  input: Record<string, unknown>,
  { session, signal }: ToolCall,
): Promise<string> {
  const sandbox = await host.shell.sandboxCommand(session);
  return daemon.ask({ type: "lsp", arguments: input, sandbox, ...sessionFields(session) }, LONG_TIMEOUT_MS, signal);
}
