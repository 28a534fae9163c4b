/** Starts child sessions. */
import type { Handles, Session } from "./handles";
import { textBlocks, textOf } from "./messages";
import type { Context } from "./types";

/** The child takes from its parent whatever is absent here. */
export interface ModelChoice {
  model?: { provider: string; id: string };
  effort?: string;
}

interface Child extends ModelChoice {
  /** Becomes the id of the child's session. */
  id: string;
  label: string;
  parent: Session;
  prompt: string;
  signal: AbortSignal;
}

export class Subagents {
  constructor(
    private readonly ctx: Context,
    private readonly handles: Handles,
  ) {}

  isAvailable(): boolean {
    return this.ctx.get("subagents") !== undefined;
  }

  /** Runs a child to its end. `text` is empty if it gave no answer. */
  async run(child: Child): Promise<{ text: string; stopReason: string }> {
    const activation = await this.activate(child, "caller");
    try {
      const { output, stopReason } = await activation.result;
      return { text: textOf(output), stopReason: JSON.stringify(stopReason) };
    } finally {
      await activation.dispose();
    }
  }

  /** Starts a child whose answer will be sent to its parent. Returns the name by which the model can refer to it. */
  async startInBackground(child: Child): Promise<string> {
    await this.activate(child, "parent");
    return child.id;
  }

  private activate({ id, label, parent, prompt, model, effort, signal }: Child, delivery: "caller" | "parent") {
    const subagents = this.ctx.get("subagents");
    if (!subagents) throw new Error("This harness cannot start a subagent.");
    const maxDepth = subagents.resolveMaxDepth(undefined);
    const agentOptions = {
      ...(model && { provider: model.provider, model: model.id }),
      ...(effort !== undefined && { reasoningEffort: effort }),
    };
    const request = {
      parent: this.handles.agent(parent),
      prompt: textBlocks(prompt),
      ...(Object.keys(agentOptions).length > 0 && { agentOptions }),
      ...(maxDepth !== undefined && { maxDepth }),
    };
    return subagents.startActivation({ provider: "spawn", label, childId: id, signal, delivery, request });
  }
}
