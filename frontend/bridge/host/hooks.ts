/** Tells the daemon of each event that a session has a hook for, and carries out the verdict. */
import type { RunHooks, Verdict } from "../../src/wire/schema";
import type { Session, SessionHost, ToolCall } from "./adapter";
import type { Daemon } from "./daemon";
import { reasonOf, warn } from "./safely";
import { sessionFields } from "./sessionFields";
import type { Sessions } from "./sessions";

/** We set no limit, because the daemon bounds each hook by that hook's timeout. */
const UNBOUNDED_MS = 2 ** 31;
const MAX_CONTINUATIONS = 8;
const NO_VERDICT: Verdict = { decision: "none", reason: "", context: "", halts: false };

interface TurnState {
  /** Says how the session began, until its hooks have been told. */
  startSource?: string;
  continuations: number;
  isHalted: boolean;
}

export function runHooks(host: SessionHost, daemon: Daemon, sessions: Sessions): void {
  const turns = new WeakMap<Session, TurnState>();
  /** Holds the context from each call's PreToolUse hooks until there is a result to show it beside. */
  const pendingContexts = new WeakMap<ToolCall, string>();

  function turnOf(session: Session): TurnState {
    const turn = turns.get(session) ?? { continuations: 0, isHalted: false };
    turns.set(session, turn);
    return turn;
  }

  /** Has the daemon run an event's hooks, and never rejects. A call that they could not check is left to the user. */
  async function verdictOn(
    session: Session | undefined,
    event: RunHooks["event"],
    fields: RunHooks["fields"],
    signal?: AbortSignal,
  ): Promise<Verdict> {
    if (!session || !sessions.viewOf(session).hasHook(event, String(fields.tool_name))) return NO_VERDICT;
    try {
      const question = { type: "happened", event, fields, ...sessionFields(session) } as const;
      const verdict = await daemon.ask(question, UNBOUNDED_MS, signal);
      if (verdict.halts) {
        turnOf(session).isHalted = true;
        warn(`a ${event} hook ended the turn. ${verdict.reason}`);
      }
      return verdict;
    } catch (error) {
      return { ...NO_VERDICT, decision: "ask", reason: `A hook could not check this call. ${reasonOf(error)}` };
    }
  }

  const callFields = ({ name, input, id }: ToolCall) => ({ tool_name: name, tool_input: input, tool_use_id: id });
  const subagentFields = (session: Session) => ({
    agent_id: session.id,
    agent_type: sessions.viewOf(session).role?.name ?? "general-purpose",
  });

  host.sessionEvents.onOpen((session, source) => {
    turnOf(session).startSource = source;
  });

  host.turns.checkSteps(async (session, prompts, signal) => {
    const turn = turnOf(session);
    if (prompts.length > 0) Object.assign(turn, { continuations: 0, isHalted: false });
    const verdicts: Verdict[] = [];
    // Start hooks wait for the first step: most blank sessions are never used, and their scope may still change.
    const source = turn.startSource;
    turn.startSource = undefined;
    if (source)
      verdicts.push(
        await (session.isSubagent
          ? verdictOn(session, "SubagentStart", subagentFields(session), signal)
          : verdictOn(session, "SessionStart", { source }, signal)),
      );
    for (const prompt of session.isSubagent ? [] : prompts) {
      const verdict = await verdictOn(session, "UserPromptSubmit", { prompt }, signal);
      verdicts.push(verdict);
      if (verdict.decision === "block") warn(`a hook blocked the prompt. ${verdict.reason}`);
      turn.isHalted ||= verdict.decision === "block";
    }
    if (!turn.isHalted) return { contexts: verdicts.flatMap(({ context }) => context || []) };
    turn.isHalted = false;
    return "reject";
  });

  host.toolEvents.checkCalls(async (call) => {
    const { decision, reason, context, halts } = await verdictOn(
      call.session,
      "PreToolUse",
      callFields(call),
      call.signal,
    );
    if (context) pendingContexts.set(call, context);
    if (decision === "block" || halts) return { kind: "deny", reason: reason || "A hook blocked this call." };
    return decision === "ask" ? { kind: "ask", reason: reason || "A hook asks you first." } : undefined;
  });

  function verdictOnResult(call: ToolCall, { isError, text }: { isError: boolean; text: string }): Promise<Verdict> {
    const outcome = isError ? { error: text } : { tool_response: { stdout: text, content: text } };
    const event = isError ? "PostToolUseFailure" : "PostToolUse";
    return verdictOn(call.session, event, { ...callFields(call), ...outcome }, call.signal);
  }

  host.toolEvents.reviewResults(async (call, result) => {
    const { decision, reason, context } = result ? await verdictOnResult(call, result) : NO_VERDICT;
    // The call has happened, so a block is feedback beside its result.
    return [pendingContexts.get(call), decision === "block" && reason, context].flatMap((text) => text || []);
  });

  host.turns.checkStops(async (session, signal) => {
    const turn = turnOf(session);
    const fields = { stop_hook_active: turn.continuations > 0, ...(session.isSubagent && subagentFields(session)) };
    const event = session.isSubagent ? "SubagentStop" : "Stop";
    const { decision, reason, halts } = await verdictOn(session, event, fields, signal);
    turn.isHalted = false;
    const goesOn = decision === "block" && !halts && turn.continuations++ < MAX_CONTINUATIONS;
    return goesOn ? reason || "A hook asks you to go on." : undefined;
  });

  host.sessionEvents.onCompaction((session) => void verdictOn(session, "PreCompact", { trigger: "auto" }));
}
