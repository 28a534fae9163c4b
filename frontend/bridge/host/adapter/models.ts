/** Lists the harness's models, and asks its default one. */
import type { OfferedModel } from "../../../src/wire/schema";
import { textBlocks } from "./messages";
import type { Context, With } from "./types";

export class Models {
  constructor(private readonly ctx: Context) {}

  /** Skips any provider that cannot list its models. */
  async list(): Promise<OfferedModel[]> {
    const llm = this.ctx.get("llm");
    const models: OfferedModel[] = [];
    for (const { id: provider } of llm?.listProviders() ?? []) {
      for (const { id } of (await llm?.listModels(provider).catch(() => [])) ?? []) {
        const info = await llm?.resolveModelInfo(provider, id).catch(() => undefined);
        models.push({ provider, id, efforts: info?.reasoning?.efforts.map((effort) => effort.id) ?? [] });
      }
    }
    return models;
  }
}

export class DefaultModel {
  constructor(private readonly ctx: With<"llm" | "agentDefaultModel">) {}

  /** Asks in no session, with reasoning off if the model allows that. Rejects if the request fails. */
  async complete(system: string, text: string, maxTokens: number, signal: AbortSignal): Promise<string> {
    const { llm, agentDefaultModel } = this.ctx;
    const { provider, model } = agentDefaultModel.currentSelection();
    const efforts = (await llm.resolveModelInfo(provider, model)).reasoning?.efforts ?? [];
    const noReasoning = efforts.some(({ id }) => id === "off") && { reasoningEffort: "off" };
    const messages = [{ role: "user", content: textBlocks(text) }];
    let answer = "";
    for await (const chunk of llm.stream({ provider, model, ...noReasoning, system, maxTokens, signal, messages })) {
      if (chunk.reason?.failure) throw new Error(chunk.reason.failure.message);
      if (chunk.type === "text-delta") answer += chunk.text;
    }
    return answer;
  }
}
