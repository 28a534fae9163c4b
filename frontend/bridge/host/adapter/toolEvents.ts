/** Watches every tool call in the harness's pipeline, whoever provides the tool. */
import { safely } from "../safely";
import type { Handles, ToolCall } from "./handles";
import { hookMessage, textBlocks, textOf } from "./messages";
import type { Context, Execution, Question, ResultReview } from "./types";

/** An objection refuses a call, or with "ask" requires the user to approve it. Where nobody is asked, the model gets `ifUnasked`. */
type Objection = { kind: "deny"; reason: string } | { kind: "ask"; question: Question; ifUnasked: string };

type ResultText = { isError: boolean; text: string };

/** Has texts for the model to see `beside` a result, and perhaps a `replacement` for the result itself. */
type Review = { beside: string[]; replacement: string | undefined };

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
      if (!objection || decision.kind !== "allow") return decision;
      // Under this policy the harness asks nobody, and tells the model that the user rejected the call.
      if (execution.agent && this.ctx.get("approval")?.effectivePolicy(execution.agent.session) === "never")
        return { kind: "deny", reason: objection.ifUnasked };
      return { kind: "ask", reason: objection.question.en, displayReason: objection.question };
    });
  }

  /** Has `review` look at each call's result before the model does. A call that never ran has no `result`. */
  reviewResults(review: (call: ToolCall, result: ResultText | undefined) => Promise<Review>): void {
    // The harness also reports a result for a call that never ran.
    const started = new WeakSet<Execution>();
    this.ctx.on("tools/execute", (execution, next) => {
      started.add(execution);
      return next();
    });
    this.ctx.on("tools/post-execute", async (execution, { isError, content }, next) => {
      const result = started.has(execution) ? { isError, text: textOf(content) } : undefined;
      const { beside, replacement } = await review(this.handles.call(execution), result);
      const others = await next();
      const reviewed = replacement === undefined ? others : this.replaced(execution, others, replacement);
      if (beside.length === 0) return reviewed;
      return { ...reviewed, additionalContexts: [...(reviewed.additionalContexts ?? []), ...beside.map(hookMessage)] };
    });
  }

  private replaced({ agent, parent }: Execution, review: ResultReview, text: string): ResultReview {
    if (review.kind === "block") return review;
    const { additionalContexts } = review;
    // A program would get the tool's own value, which text cannot stand in for. So its call fails with the text.
    const isFromProgram = parent && agent && this.ctx.get("tools")?.modeFor(agent) !== "native";
    return isFromProgram
      ? { kind: "block", feedback: textBlocks(text), additionalContexts }
      : { kind: "accept", content: textBlocks(text), additionalContexts };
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
