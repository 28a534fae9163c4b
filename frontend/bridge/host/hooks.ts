/** Tells the daemon of each event that a session has a hook for, and carries out the verdict. */
import type { HookOutcome, RunHooks } from "../../src/wire/schema";
import type { Words } from "../noticeMessages";
import type { Session, SessionHost, ToolCall } from "./adapter";
import { CutShort, type Daemon } from "./daemon";
import { HookNotices } from "./hookNotices";
import type { NoticeBoard } from "./noticeBoard";
import { sessionFields } from "./sessionFields";
import type { Sessions } from "./sessions";
import { DAEMON, joined, locatedProblem, TITLES, verbatim, wordsOfError } from "./words";

/** The daemon bounds each hook by that hook's timeout, and the heartbeat ends our wait for a daemon that stalls. */
const WHILE_DAEMON_LIVES_MS = Number.POSITIVE_INFINITY;
const MAX_CONTINUATIONS = 8;
/** A hook gets this much of a tool's result. Twice over and with every character escaped, it fits in a message. */
const RESULT_CHARACTERS = 2 * 1024 * 1024;

/** Adds to the daemon's answer why some hook was not asked, if one was not. */
type Outcome = HookOutcome & { whyUnasked?: Words };

const NOTHING: Outcome = {
  decision: "none",
  reason: "",
  context: "",
  halts: false,
  output: null,
  message: "",
  stopReason: "",
  remarks: [],
  failures: [],
  unasked: [],
};

interface TurnState {
  /** Says how the session began, until its hooks have been told. */
  startSource?: string;
  /** Holds the context from its start hooks until a step goes ahead. */
  startContext?: string;
  continuations: number;
  isHalted: boolean;
}

export function runHooks(host: SessionHost, daemon: Daemon, sessions: Sessions, board: NoticeBoard): void {
  const notices = new HookNotices(host, board);
  const turns = new WeakMap<Session, TurnState>();
  /** Holds the context from each call's PreToolUse hooks until there is a result to show it beside. */
  const pendingContexts = new WeakMap<ToolCall, string>();
  daemon.onLateOutcome = ({ session, outcome }) => notices.tellOutcome(session, outcome);

  function turnOf(session: Session): TurnState {
    const turn = turns.get(session) ?? { continuations: 0, isHalted: false };
    turns.set(session, turn);
    return turn;
  }

  /** Has the daemon run an event's hooks, and never rejects. What they could not check is left to the user. */
  async function outcomeOf(
    session: Session | undefined,
    event: RunHooks["event"],
    fields: RunHooks["fields"],
    signal?: AbortSignal,
  ): Promise<Outcome> {
    if (!session || !sessions.viewOf(session).hasHook(event, String(fields.tool_name))) return NOTHING;
    let outcome: Outcome;
    try {
      const question = { type: "happened", event, fields, ...sessionFields(session) } as const;
      outcome = await daemon.ask(question, WHILE_DAEMON_LIVES_MS, signal);
      if (outcome.unasked.length > 0) outcome.whyUnasked = joined(outcome.unasked.map(locatedProblem));
      turnOf(session).isHalted ||= outcome.halts;
      notices.tellOutcome(session.id, outcome);
    } catch (error) {
      const whyUnasked = error instanceof CutShort ? DAEMON.gaveNoVerdict : wordsOfError(error);
      outcome = { ...NOTHING, decision: "ask", whyUnasked };
    }
    // A prompt's own question, or its notice, says why it was not checked.
    if (outcome.whyUnasked && event !== "UserPromptSubmit" && !signal?.aborted)
      notices.tellNotRun(session, event, outcome.whyUnasked);
    return outcome;
  }

  const callFields = ({ name, input, id }: ToolCall) => ({ tool_name: name, tool_input: input, tool_use_id: id });
  const subagentFields = (session: Session) => ({
    agent_id: session.id,
    agent_type: sessions.viewOf(session).role?.name ?? "general-purpose",
  });
  const questionOf = ({ reason, whyUnasked }: Outcome, unchecked: Words) =>
    whyUnasked
      ? joined([unchecked, whyUnasked, verbatim(reason)], " ")
      : reason
        ? verbatim(reason)
        : TITLES.hookQuestion;

  host.sessionEvents.onOpen((session, source) => {
    turnOf(session).startSource = source;
  });

  /** Start hooks wait for the first step: most blank sessions are never used, and their scope may still change. */
  async function runStartHooks(session: Session, signal: AbortSignal): Promise<void> {
    const turn = turnOf(session);
    const source = turn.startSource;
    turn.startSource = undefined;
    if (!source) return;
    const { context } = await (session.isSubagent
      ? outcomeOf(session, "SubagentStart", subagentFields(session), signal)
      : outcomeOf(session, "SessionStart", { source }, signal));
    turn.startContext = context;
  }

  /** Returns the hooks' context for a prompt, or why it must not be sent. */
  async function checkPrompt(session: Session, prompt: string, signal: AbortSignal): Promise<string | [Words, Words]> {
    const outcome = await outcomeOf(session, "UserPromptSubmit", { prompt }, signal);
    if (outcome.decision === "block" || outcome.halts) {
      const reasons = outcome.remarks.filter(({ kind }) => kind === "block");
      const words = reasons.map(({ hook, text }) =>
        text.trim() ? verbatim(`${text.trim()}\n${hook}`) : TITLES.noReason(hook),
      );
      return [TITLES.promptBlocked, joined(words)];
    }
    if (outcome.decision === "none") return outcome.context;
    const question = questionOf(outcome, TITLES.promptQuestion);
    if (await host.turns.askUser(session, "UserPromptSubmit", question, signal)) return outcome.context;
    return outcome.whyUnasked ? [TITLES.promptUnchecked, outcome.whyUnasked] : [TITLES.promptBlocked, question];
  }

  host.turns.checkSteps(async (session, prompts, signal) => {
    const turn = turnOf(session);
    if (prompts.length > 0) {
      Object.assign(turn, { continuations: 0, isHalted: false });
      notices.beginTurn(session);
    }
    await runStartHooks(session, signal);
    const usersPrompts = session.isSubagent ? [] : prompts;
    const contexts = [turn.startContext];
    let refusal: [Words, Words] | undefined = turn.isHalted ? [TITLES.promptBlocked, verbatim("")] : undefined;
    for (const prompt of usersPrompts) {
      const checked = refusal ?? (await checkPrompt(session, prompt, signal));
      if (typeof checked === "string") contexts.push(checked);
      else refusal = checked;
    }
    turn.isHalted = false;
    if (refusal) {
      // The harness drops all of a rejected step's messages.
      for (const prompt of usersPrompts) notices.giveBack(session, prompt, ...refusal);
      return "reject";
    }
    turn.startContext = undefined;
    return { contexts: contexts.flatMap((context) => context || []) };
  });

  host.toolEvents.checkCalls(async (call) => {
    const outcome = await outcomeOf(call.session, "PreToolUse", callFields(call), call.signal);
    const { decision, reason, context, halts } = outcome;
    if (context) pendingContexts.set(call, context);
    if (decision === "block" || halts) return { kind: "deny", reason: reason || "A hook blocked this call." };
    if (decision !== "ask") return undefined;
    const cause = outcome.whyUnasked ? TITLES.callQuestion.en : "A hook wants the user to approve this call.";
    const ifUnasked = `${cause} Nobody can be asked in this session, so it was refused. ${reason}`.trim();
    return { kind: "ask", question: questionOf(outcome, TITLES.callQuestion), ifUnasked };
  });

  function outcomeOfResult(call: ToolCall, result: { isError: boolean; text: string }): Promise<Outcome> {
    const text = result.text.slice(0, RESULT_CHARACTERS);
    const fields = result.isError ? { error: text } : { tool_response: { stdout: text, content: text } };
    const event = result.isError ? "PostToolUseFailure" : "PostToolUse";
    return outcomeOf(call.session, event, { ...callFields(call), ...fields }, call.signal);
  }

  host.toolEvents.reviewResults(async (call, result) => {
    const { decision, reason, context, output } = result ? await outcomeOfResult(call, result) : NOTHING;
    // The call has happened, so a block is feedback beside its result.
    const beside = [pendingContexts.get(call), decision === "block" && reason, context].flatMap((text) => text || []);
    return { beside, replacement: output ?? undefined };
  });

  host.turns.checkStops(async (session, signal) => {
    const turn = turnOf(session);
    const fields = { stop_hook_active: turn.continuations > 0, ...(session.isSubagent && subagentFields(session)) };
    const event = session.isSubagent ? "SubagentStop" : "Stop";
    const { decision, reason, halts } = await outcomeOf(session, event, fields, signal);
    turn.isHalted = false;
    const goesOn = decision === "block" && !halts && turn.continuations++ < MAX_CONTINUATIONS;
    return goesOn ? reason || "A hook asks you to go on." : undefined;
  });

  host.sessionEvents.onCompaction((session) => void outcomeOf(session, "PreCompact", { trigger: "auto" }));
}
