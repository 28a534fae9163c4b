/** Watches every tool call in the harness's pipeline, whoever provides the tool. */
import { safely } from "../safely";
import type { Handles, ToolCall } from "./handles";
import { hookMessage, textOf } from "./messages";
import type { Context, Execution } from "./types";

/** An objection refuses a call, or with "ask" requires the user to approve it. */
type Objection = { kind: "deny" | "ask"; reason: string };

type ResultText = { isError: boolean; text: string };

export class ToolEvents {
  constructor(
    private readonly ctx: Context,
    private readonly handles: Handles,
  ) {}

  /** Asks `check` before each call. An objection can only tighten: what the harness's policy denies stays denied. */
  checkCalls(check: (call: ToolCall) => Promise<Objection | undefined>): void {
    this.ctx.on("tools/pre-execute", async (execution, next) => {
      const objection = await check(this.handles.call(execution));
      if (objection?.kind === "deny") return objection;
      const decision = await next();
      return objection && decision.kind === "allow" ? objection : decision;
    });
  }

  /** Shows the model the texts from `review` beside each call's result. A call that never ran has no `result`. */
  reviewResults(review: (call: ToolCall, result: ResultText | undefined) => Promise<string[]>): void {
    // The harness also reports a result for a call that never ran.
    const started = new WeakSet<Execution>();
    this.ctx.on("tools/execute", (execution, next) => {
      started.add(execution);
      return next();
    });
    this.ctx.on("tools/post-execute", async (execution, { isError, content }, next) => {
      const result = started.has(execution) ? { isError, text: textOf(content) } : undefined;
      const added = (await review(this.handles.call(execution), result)).map(hookMessage);
      const reviewed = await next();
      if (added.length === 0) return reviewed;
      return { ...reviewed, additionalContexts: [...(reviewed.additionalContexts ?? []), ...added] };
    });
  }

  /** Calls `listener` after each call that reached a tool. A call of a tool that the session lacks reaches none. */
  onCallFinished(listener: (call: ToolCall, outcome: { failed: boolean; milliseconds: number }) => void): void {
    this.ctx.on("tools/execute", async (execution, next) => {
      const start = performance.now();
      const result = await next();
      safely("count a use", () => {
        if (result.isError && !this.ctx.get("tools")?.get(execution.name, execution.agent)) return;
        listener(this.handles.call(execution), { failed: result.isError, milliseconds: performance.now() - start });
      });
      return result;
    });
  }
}
