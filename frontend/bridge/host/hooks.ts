/** Tells the daemon of each event that a session has a hook for, and carries out the verdict. */
import { randomUUID } from "node:crypto";
import type { RunHooks, Verdict } from "../../src/wire/schema";
import type { Agent, Block, Context, Execution, Message } from "./adapter/types";
import { isSubagent, placeOf } from "./agents";
import type { Daemon } from "./daemon";
import { reasonOf, safely, warn } from "./safely";
import type { Sessions } from "./sessions";

/** The daemon bounds each hook by its own timeout. */
const UNBOUNDED_MS = 2 ** 31;
const MOST_CONTINUATIONS = 8;
const NOTHING: Verdict = { decision: "none", reason: "", context: "", halts: false };

interface Turn {
  /** How the session began, until its hooks have been told. */
  start?: string;
  continuations: number;
  isHalted: boolean;
}

const textOf = (blocks: Block[]) => blocks.map(({ text }) => text ?? "").join("\n");
const messageOf = (text: string): Message => ({
  id: randomUUID(),
  role: "user",
  content: [{ type: "text", text }],
  source: { kind: "dsh-loadout-hook" },
});

export function forwardEvents(ctx: Context, daemon: Daemon, sessions: Sessions): void {
  const turns = new WeakMap<Agent, Turn>();
  /** Calls that were let through. The harness also reports a result for one that never ran. */
  const started = new WeakSet<Execution>();

  function turnOf(agent: Agent): Turn {
    const turn = turns.get(agent) ?? { continuations: 0, isHalted: false };
    turns.set(agent, turn);
    return turn;
  }

  /** It never rejects. A call that a hook could not check is left to the user. */
  async function tell(
    agent: Agent | undefined,
    event: RunHooks["event"],
    fields: RunHooks["fields"],
    signal?: AbortSignal,
  ): Promise<Verdict> {
    if (!agent || !sessions.of(agent).hasHook(event, String(fields.tool_name))) return NOTHING;
    try {
      const question = { type: "happened", event, fields, ...placeOf(ctx, agent) } as const;
      const verdict = await daemon.ask(question, UNBOUNDED_MS, signal);
      if (verdict.halts) {
        turnOf(agent).isHalted = true;
        warn(`a ${event} hook ended the turn. ${verdict.reason}`);
      }
      return verdict;
    } catch (error) {
      return { ...NOTHING, decision: "ask", reason: `A hook could not check this call. ${reasonOf(error)}` };
    }
  }

  const about = ({ name, arguments: input, callId }: Execution) => ({
    tool_name: name,
    tool_input: input,
    tool_use_id: callId,
  });
  const aboutChild = (agent: Agent) => ({
    agent_id: agent.id,
    agent_type: sessions.of(agent).role?.name ?? "general-purpose",
  });
  const pending = new WeakMap<Execution, string>();

  ctx.on("agent/created", ({ agent, source }) => {
    turnOf(agent).start = source;
  });
  ctx.on("agent/pre-step", async ({ agent, messages, signal }, next) => {
    const turn = turnOf(agent);
    const prompts = messages.filter(({ source }) => source.kind === "user");
    if (prompts.length > 0) Object.assign(turn, { continuations: 0, isHalted: false });
    const verdicts: Verdict[] = [];
    // Not when it opens: most blank sessions are never used, and their scope may still change.
    const source = turn.start;
    turn.start = undefined;
    if (source)
      verdicts.push(
        await (isSubagent(agent)
          ? tell(agent, "SubagentStart", aboutChild(agent), signal)
          : tell(agent, "SessionStart", { source }, signal)),
      );
    for (const { content } of isSubagent(agent) ? [] : prompts) {
      const verdict = await tell(agent, "UserPromptSubmit", { prompt: textOf(content) }, signal);
      verdicts.push(verdict);
      if (verdict.decision === "block") warn(`a hook blocked the prompt. ${verdict.reason}`);
      turn.isHalted ||= verdict.decision === "block";
    }
    if (turn.isHalted) {
      turn.isHalted = false;
      return { kind: "reject" };
    }
    const step = await next();
    const contexts = verdicts.flatMap(({ context }) => (context ? messageOf(context) : []));
    return step.kind === "enter" && contexts.length > 0 ? { ...step, messages: [...step.messages, ...contexts] } : step;
  });
  ctx.on("tools/pre-execute", async (call, next) => {
    const { decision, reason, context, halts } = await tell(call.agent, "PreToolUse", about(call), call.signal);
    if (context) pending.set(call, context);
    if (decision === "block" || halts) return { kind: "deny", reason: reason || "A hook blocked this call." };
    // A hook can only tighten: what the harness's own policy denies stays denied.
    const own = await next();
    return decision === "ask" && own.kind === "allow"
      ? { kind: "ask", reason: reason || "A hook asks you first." }
      : own;
  });
  ctx.on("tools/execute", (call, next) => {
    started.add(call);
    return next();
  });
  ctx.on("tools/post-execute", async (call, { isError, content }, next) => {
    const text = textOf(content);
    const fields = {
      ...about(call),
      ...(isError ? { error: text } : { tool_response: { stdout: text, content: text } }),
    };
    const { decision, reason, context } = started.has(call)
      ? await tell(call.agent, isError ? "PostToolUseFailure" : "PostToolUse", fields, call.signal)
      : NOTHING;
    const own = await next();
    // The call has happened, so a block is feedback beside its result.
    const added = [pending.get(call), decision === "block" && reason, context].flatMap((each) =>
      each ? messageOf(each) : [],
    );
    return added.length > 0 ? { ...own, additionalContexts: [...(own.additionalContexts ?? []), ...added] } : own;
  });
  ctx.on("agent/turn-stopping", async ({ agent, signal }) => {
    const turn = turnOf(agent);
    const fields = { stop_hook_active: turn.continuations > 0, ...(isSubagent(agent) && aboutChild(agent)) };
    const { decision, reason, halts } = await tell(agent, isSubagent(agent) ? "SubagentStop" : "Stop", fields, signal);
    turn.isHalted = false;
    if (decision === "block" && !halts && turn.continuations++ < MOST_CONTINUATIONS) {
      safely("continue a turn", () => agent.steer(messageOf(reason || "A hook asks you to go on.")));
    }
  });
  ctx.on("session/event", (session, { type }) => {
    if (type === "compaction/start")
      void tell(
        sessions.agents().find((agent) => agent.session === session),
        "PreCompact",
        { trigger: "auto" },
      );
  });
}
