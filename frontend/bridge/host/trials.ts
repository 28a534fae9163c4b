/** Makes the calls that the user tries out, through the harness's whole pipeline and in no session. */
import { randomUUID } from "node:crypto";
import type { ToolHost } from "./adapter";
import type { Daemon } from "./daemon";
import { reasonOf } from "./safely";

/** Returns the folder of each trial that is under way, by its call's id. */
export function answerTrials(host: ToolHost, daemon: Daemon): ReadonlyMap<string, string | null> {
  const folders = new Map<string, string | null>();
  daemon.onRunTool = async ({ name, arguments: input, cwd }, signal) => {
    const callId = `trial-${randomUUID()}`;
    folders.set(callId, cwd);
    try {
      return await host.pipeline.callWithoutSession(callId, name, input, signal);
    } catch (error) {
      return { isError: true, content: [{ type: "text", text: reasonOf(error) }] };
    } finally {
      folders.delete(callId);
    }
  };
  return folders;
}
