/** Lets the daemon ask the harness's default model, in no session. */
import type { ModelHost } from "./adapter";
import type { Daemon } from "./daemon";
import { reasonOf } from "./safely";

const MAX_TOKENS = 8192;

export function answerCompletions(host: ModelHost, daemon: Daemon): void {
  daemon.onComplete = async ({ system, text }, signal) => {
    try {
      return { text: await host.defaultModel.complete(system, text, MAX_TOKENS, signal) };
    } catch (error) {
      return { error: reasonOf(error) };
    }
  };
}
