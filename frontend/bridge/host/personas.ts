/** Starts a child that plays a persona, on a model that the harness really has. */
import { randomUUID } from "node:crypto";
import type { Route } from "../../src/wire/schema";
import type { ModelChoice, ToolCall, ToolHost } from "./adapter";
import type { Daemon } from "./daemon";
import { sessionFields } from "./sessionFields";
import type { Sessions } from "./sessions";

/** Carries out a call of the `persona` tool, and returns the text for the model. */
export async function delegate(
  host: ToolHost,
  daemon: Daemon,
  sessions: Sessions,
  input: Record<string, unknown>,
  { session: parent, signal }: ToolCall,
): Promise<string> {
  const { subagents } = host;
  if (!subagents.isAvailable() || !parent) throw new Error("This harness cannot start a subagent.");
  if (typeof input.prompt !== "string" || !input.prompt.trim()) throw new Error("Give the persona a prompt.");
  const id = randomUUID();
  const role = await daemon.ask({ type: "delegate", name: String(input.persona), child: id, ...sessionFields(parent) });
  sessions.assignRole(id, role);
  const { choice, note } = await chooseModel(host, role.terms.route);
  const child = { id, label: role.name, parent, prompt: input.prompt, signal, ...choice };
  if (input.run_in_background === true) {
    const name = await subagents.startInBackground(child);
    return `${role.name} is working as the subagent ${name}. You will be told when it has finished.${note}`;
  }
  const { text, stopReason } = await subagents.run(child);
  return (text || `It ended with no answer: ${stopReason}`) + note;
}

/** Drops from a route what the harness lacks. The harness accepts any model's name, and the request then fails. */
async function chooseModel(host: ToolHost, route: Route): Promise<{ choice: ModelChoice; note: string }> {
  const { provider, model, effort } = route;
  if (!model && !effort) return { choice: {}, note: "" };
  const models = await host.models.list();
  const found = models.find((each) => each.id === model && (!provider || each.provider === provider));
  const hasEffort = (found ? [found] : models).some(({ efforts }) => efforts.includes(effort));
  const missing = [model && !found && `the model ${model}`, effort && !hasEffort && `the effort ${effort}`].filter(
    Boolean,
  );
  return {
    choice: { model: found, effort: hasEffort ? effort : undefined },
    note: missing.length > 0 ? `\n\n(The harness lacks ${missing.join(" and ")}, so this session's was used.)` : "",
  };
}
