/** Calls a tool through the harness's whole pipeline, so that every guard, approval and hook sees the call. */
import type { ToolOutcome } from "../../../src/wire/schema";
import type { Handles, Session, ToolCall } from "./handles";
import type { With } from "./types";

export type NestedOutcome = ToolOutcome & { errorMessage: string | undefined };

export class ToolPipeline {
  constructor(
    private readonly ctx: With<"tools">,
    private readonly handles: Handles,
  ) {}

  /** Calls a shared tool in no session. The tool sees `id` as its call's id. */
  async callWithoutSession(id: string, name: string, input: unknown, signal: AbortSignal): Promise<ToolOutcome> {
    const { isError, content, value } = await this.ctx.tools.execute({ callId: id, name, arguments: input, signal });
    return { isError, content, value };
  }

  /** Calls a tool on behalf of the running call `outer`, which also gets whatever hooks add beside the result. */
  async callNested(session: Session, outer: ToolCall, name: string, input: unknown): Promise<NestedOutcome> {
    const execution = this.handles.execution(outer);
    const { callId, rootCallId, token, signal } = execution;
    const agent = this.handles.agent(session);
    const nested = { name, arguments: input, callId, rootCallId, parent: token, agent, signal };
    const { isError, content, value, error, additionalContexts } = await this.ctx.tools.execute(nested);
    for (const context of additionalContexts ?? []) execution.deferContext?.(context);
    return { isError, content, value, errorMessage: error?.message };
  }
}
