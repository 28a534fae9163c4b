/** Starts a child that plays a persona, on a model that the harness really has. */
import { randomUUID } from "node:crypto";
import type { OfferedModel, Route } from "../../src/wire/schema";
import type { Context, Execution } from "./adapter/types";
import { placeOf } from "./agents";
import type { Daemon } from "./daemon";
import type { Sessions } from "./sessions";

export async function offeredModels(ctx: Context): Promise<OfferedModel[]> {
  const llm = ctx.get("llm");
  const models: OfferedModel[] = [];
  for (const { id: provider } of llm?.listProviders() ?? []) {
    for (const { id } of (await llm?.listModels(provider).catch(() => [])) ?? []) {
      const info = await llm?.resolveModelInfo(provider, id).catch(() => undefined);
      models.push({ provider, id, efforts: info?.reasoning?.efforts.map((effort) => effort.id) ?? [] });
    }
  }
  return models;
}

export async function delegate(
  ctx: Context,
  daemon: Daemon,
  sessions: Sessions,
  input: Record<string, unknown>,
  { agent: parent, signal }: Execution,
): Promise<string> {
  const subagents = ctx.get("subagents");
  if (!subagents || !parent) throw new Error("This harness cannot start a subagent.");
  if (typeof input.prompt !== "string" || !input.prompt.trim()) throw new Error("Give the persona a prompt.");
  const childId = randomUUID();
  const role = await daemon.ask({
    type: "delegate",
    name: String(input.persona),
    child: childId,
    ...placeOf(ctx, parent),
  });
  sessions.cast(childId, role);
  const { options, note } = await routed(ctx, role.terms.route);
  const isBackground = input.run_in_background === true;
  const maxDepth = subagents.resolveMaxDepth(undefined);
  const request = {
    parent,
    prompt: [{ type: "text", text: input.prompt }],
    ...(options && { agentOptions: options }),
    ...(maxDepth !== undefined && { maxDepth }),
  };
  const child = await subagents.startActivation({
    provider: "spawn",
    label: role.name,
    childId,
    signal,
    delivery: isBackground ? "parent" : "caller",
    request,
  });
  if (isBackground)
    return `${role.name} is working as the subagent ${childId}. You will be told when it has finished.${note}`;
  try {
    const { output, stopReason } = await child.result;
    return (
      (output.map(({ text }) => text ?? "").join("\n") || `It ended with no answer: ${JSON.stringify(stopReason)}`) +
      note
    );
  } finally {
    await child.dispose();
  }
}

/** The harness accepts any model's name, and the request then fails. */
async function routed(ctx: Context, { provider, model, effort }: Route) {
  if (!model && !effort) return { note: "" };
  const models = await offeredModels(ctx);
  const found = models.find((each) => each.id === model && (!provider || each.provider === provider));
  const hasEffort = (found ? [found] : models).some(({ efforts }) => efforts.includes(effort));
  const missing = [model && !found && `the model ${model}`, effort && !hasEffort && `the effort ${effort}`].filter(
    Boolean,
  );
  return {
    options:
      found || hasEffort
        ? { ...(found && { provider: found.provider, model }), ...(hasEffort && { reasoningEffort: effort }) }
        : undefined,
    note: missing.length > 0 ? `\n\n(The harness lacks ${missing.join(" and ")}, so this session's was used.)` : "",
  };
}
