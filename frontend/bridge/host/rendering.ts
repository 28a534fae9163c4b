/** Gets a skill's or a command's text, and runs its inline commands under the session's own sandbox. */
import type { Agent, Context } from "./adapter/types";
import { placeOf } from "./agents";
import type { Daemon } from "./daemon";

const INLINE_MS = 30_000;
const SHOWN_CHARACTERS = 2000;

interface Asking {
  id: string;
  input: string | null;
  agent: Agent | undefined;
  cwd?: string;
  milliseconds?: number;
}

export async function render(
  ctx: Context,
  daemon: Daemon,
  { id, input, agent, cwd, milliseconds }: Asking,
): Promise<string> {
  const place = agent ? placeOf(ctx, agent) : { session: null, cwd: cwd ?? null };
  const rendered = await daemon.ask({ type: "render", id, input, ...place }, milliseconds);
  let { text } = rendered;
  for (const { mark, script, environment } of rendered.commands) {
    const [shell, policy] = [ctx.get("shell"), ctx.get("sandboxPolicy")];
    if (!agent || !shell || !policy) throw new Error("Its inline commands need a session that has a shell.");
    const sandboxPolicy = policy.resolve({ session: agent.session });
    const running = await shell.execute(
      shell.resolve({
        command: script,
        env: environment,
        workdir: place.cwd ?? undefined,
        timeoutMs: INLINE_MS,
        sandboxPolicy,
      }),
    );
    const { exitCode, timedOut, stdout, stderr } = await running.result();
    if (exitCode !== 0) {
      const ending = timedOut ? `took more than ${INLINE_MS / 1000} s` : `exited with ${exitCode}`;
      throw new Error(`An inline command ${ending}: ${stderr.text.trim().slice(-SHOWN_CHARACTERS)}`);
    }
    text = text.replace(mark, () => stdout.text.trimEnd());
  }
  return text;
}
