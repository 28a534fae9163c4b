/** Gets a skill's or a command's text, and runs its inline commands in the session's sandbox. */
import type { CatalogHost, Session } from "./adapter";
import type { Daemon } from "./daemon";
import { sessionFields } from "./sessionFields";
import { rememberReferences } from "./suiteReferences";

const INLINE_TIMEOUT_MS = 30_000;
const SHOWN_CHARACTERS = 2000;

interface RenderRequest {
  id: string;
  input: string | null;
  session: Session | undefined;
  /** Names the folder to render for when there is no session. */
  cwd?: string;
  timeoutMs?: number;
  isFromModel?: boolean;
}

export async function render(
  host: CatalogHost,
  daemon: Daemon,
  { id, input, session, cwd, timeoutMs, isFromModel }: RenderRequest,
): Promise<string> {
  const caller = session ? sessionFields(session) : { session: null, cwd: cwd ?? null };
  const rendered = await daemon.ask({ type: "render", id, input, isFromModel, ...caller }, timeoutMs);
  let { text } = rendered;
  for (const { mark, script, environment } of rendered.commands) {
    const inline = { script, environment, cwd: caller.cwd ?? undefined, timeoutMs: INLINE_TIMEOUT_MS };
    const result = session && (await host.shell.run(session, inline));
    if (!result) throw new Error("Its inline commands need a session that has a shell.");
    const { exitCode, timedOut, stdout, stderr } = result;
    if (exitCode !== 0) {
      const ending = timedOut ? `took more than ${INLINE_TIMEOUT_MS / 1000} s` : `exited with ${exitCode}`;
      throw new Error(`An inline command ${ending}: ${stderr.trim().slice(-SHOWN_CHARACTERS)}`);
    }
    text = text.replace(mark, () => stdout.trimEnd());
  }
  if (session) rememberReferences(session, rendered.references ?? []);
  return text;
}
