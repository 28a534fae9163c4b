/** Makes the calls that the user tries out, through the harness's whole pipeline and in no session. */
import { randomUUID } from "node:crypto";
import type { ToolHost } from "./adapter";
import type { Daemon } from "./daemon";
import { reasonOf } from "./safely";

/** Returns the daemon's number for each trial that is under way, by its call's id. */
export function answerTrials(host: ToolHost, daemon: Daemon): ReadonlyMap<string, number> {
  const trials = new Map<string, number>();
  daemon.onRunTool = async ({ name, arguments: input, call }, signal) => {
    const callId = `trial-${randomUUID()}`;
    trials.set(callId, call);
    try {
      return await host.pipeline.callWithoutSession(callId, name, input, signal);
    } catch (error) {
      return { isError: true, content: [{ type: "text", text: reasonOf(error) }] };
    } finally {
      trials.delete(callId);
    }
  };
  return trials;
}
