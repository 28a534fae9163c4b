/** Lets the daemon ask the harness's default model, in no session. */

import type { With } from "./adapter/types";
import type { Daemon } from "./daemon";
import { reasonOf } from "./safely";

const MOST_TOKENS = 8192;

export function offerModel(ctx: With<"llm" | "agentDefaultModel">, daemon: Daemon): void {
  daemon.complete = async ({ system, text }, signal) => {
    try {
      const { provider, model } = ctx.agentDefaultModel.currentSelection();
      const efforts = (await ctx.llm.resolveModelInfo(provider, model)).reasoning?.efforts ?? [];
      const hurried = efforts.some(({ id }) => id === "off") && { reasoningEffort: "off" };
      const messages = [{ role: "user", content: [{ type: "text", text }] }];
      let answer = "";
      for await (const chunk of ctx.llm.stream({
        provider,
        model,
        ...hurried,
        system,
        maxTokens: MOST_TOKENS,
        signal,
        messages,
      })) {
        if (chunk.reason?.failure) return { error: chunk.reason.failure.message };
        if (chunk.type === "text-delta") answer += chunk.text;
      }
      return { text: answer };
    } catch (error) {
      return { error: reasonOf(error) };
    }
  };
}
