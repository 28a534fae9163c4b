/** Watches and steers a session's turn. A turn has one step for each request to the model. */
import { reasonOf, safely, warn } from "../safely";
import type { Handles, Session } from "./handles";
import { hookMessage, isFromUser, textOf } from "./messages";
import type { Context, Question } from "./types";

/** Lists the names of what a step offers to the model. */
interface StepContents {
  skills(): string[];
  tools(): string[];
}

/** A rejected step ends the turn. Otherwise each of `contexts` is added to the step as a message. */
type StepVerdict = "reject" | { contexts: string[] };

export class Turns {
  constructor(
    private readonly ctx: Context,
    private readonly handles: Handles,
  ) {}

  /** Calls `listener` when a session takes up a message, which is before the request that will carry it. */
  onMessage(listener: (session: Session, isFromUser: boolean) => void): void {
    this.ctx.on("agent/inbox/claimed", ({ agent, message }) =>
      safely("note a request", () => listener(this.handles.session(agent), isFromUser(message))),
    );
  }

  /** Asks `check` before each step, with the text of each new message from the user. */
  checkSteps(check: (session: Session, prompts: string[], signal: AbortSignal) => Promise<StepVerdict>): void {
    this.ctx.on("agent/pre-step", async ({ agent, messages, signal }, next) => {
      const prompts = messages.filter(isFromUser).map(({ content }) => textOf(content));
      const verdict = await check(this.handles.session(agent), prompts, signal);
      if (verdict === "reject") return { kind: "reject" };
      const step = await next();
      if (step.kind !== "enter" || verdict.contexts.length === 0) return step;
      return { ...step, messages: [...step.messages, ...verdict.contexts.map(hookMessage)] };
    });
  }

  /** Asks the user about `subject` during a turn, and never rejects. Where nobody can answer, the answer is no. */
  async askUser(session: Session, subject: string, question: Question, signal: AbortSignal): Promise<boolean> {
    try {
      const agent = this.handles.agent(session);
      const request = { agent, toolName: subject, reason: question.en, displayReason: question, signal };
      return (await this.ctx.get("approval")?.request(request)) === "allowed-once";
    } catch (error) {
      warn(`could not ask the user: ${reasonOf(error)}`);
      return false;
    }
  }

  /** Calls `listener` for each step that goes ahead, after every other plugin has added to it. */
  onStepReady(listener: (session: Session, contents: StepContents) => void): void {
    this.ctx.on(
      "agent/pre-step",
      async ({ agent }, next) => {
        const step = await next();
        if (step.kind !== "enter") return step;
        listener(this.handles.session(agent), {
          skills: () =>
            namesOf(step.messages.flatMap(({ source }) => (source.kind === "skill-catalog" && source.entries) || [])),
          tools: () => namesOf(this.ctx.get("tools")?.schemas(agent) ?? []),
        });
        return step;
      },
      { prepend: true },
    );
  }

  /** Asks `check` when a turn is about to stop. If it returns a text, the turn goes on with that as a message. */
  checkStops(check: (session: Session, signal: AbortSignal) => Promise<string | undefined>): void {
    this.ctx.on("agent/turn-stopping", async ({ agent, signal }) => {
      const text = await check(this.handles.session(agent), signal);
      if (text !== undefined) safely("continue a turn", () => agent.steer(hookMessage(text)));
    });
  }
}

const namesOf = (items: { name: string }[]) => items.map(({ name }) => name);
