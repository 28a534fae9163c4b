/** Tells the daemon how to confine the hooks and servers that run a project's files. */
import type { SessionHost } from "./adapter";
import type { Daemon } from "./daemon";
import { reasonOf } from "./safely";

export function answerSandboxes(host: SessionHost, daemon: Daemon): void {
  daemon.onSandbox = async ({ session: id, folder }) => {
    const session = host.sessionEvents.alreadyOpen().find((each) => each.id === id);
    try {
      return {
        command: await (session ? host.shell.sandboxCommand(session) : host.shell.folderSandboxCommand(folder)),
      };
    } catch (error) {
      return { error: reasonOf(error) };
    }
  };
}
