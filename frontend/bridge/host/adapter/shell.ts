/** Runs programs in the same sandbox as a session's commands. */
import type { Handles, Session } from "./handles";
import type { Context } from "./types";

interface Script {
  script: string;
  environment: Record<string, string>;
  cwd: string | undefined;
  timeoutMs: number;
}

interface ScriptResult {
  exitCode: number | null;
  timedOut: boolean;
  stdout: string;
  stderr: string;
}

export class Shell {
  constructor(
    private readonly ctx: Context,
    private readonly handles: Handles,
  ) {}

  /** Resolves with nothing if the harness has no shell. */
  async run(session: Session, { script, environment, cwd, timeoutMs }: Script): Promise<ScriptResult | undefined> {
    const shell = this.ctx.get("shell");
    const sandboxPolicy = shell && this.policyOf(session);
    if (!shell || !sandboxPolicy) return undefined;
    const request = { command: script, env: environment, workdir: cwd, timeoutMs, sandboxPolicy };
    const running = await shell.execute(shell.resolve(request));
    const { exitCode, timedOut, stdout, stderr } = await running.result();
    return { exitCode, timedOut, stdout: stdout.text, stderr: stderr.text };
  }

  /**
   * Returns the command line that confines a program which is appended to it, or an empty one if nothing confines
   * the session. Rejects where the session's commands could not be confined, as those commands do.
   */
  async sandboxCommand(session: Session | undefined): Promise<string[]> {
    const [sandbox, policy] = [this.ctx.get("sandbox"), this.policyOf(session)];
    return sandbox && policy && policy.mode !== "danger-full-access" ? (await sandbox.confine([], policy)).argv : [];
  }

  /** Returns the command line under which a program can write only in `folder`. Rejects if there can be none. */
  async folderSandboxCommand(folder: string): Promise<string[]> {
    const sandbox = this.ctx.get("sandbox");
    if (!sandbox) throw new Error("This harness has no sandbox.");
    return (await sandbox.confine([], { mode: "workspace-write", workspaceRoot: folder })).argv;
  }

  private policyOf(session: Session | undefined) {
    return this.ctx.get("sandboxPolicy")?.resolve({ session: session && this.handles.agent(session).session });
  }
}
