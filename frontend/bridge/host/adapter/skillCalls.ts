/** Steps into the harness's ways of loading a skill: the model's call of the tool, and the user's `/name`. */
import { reasonOf } from "../safely";
import type { Handles, Session } from "./handles";
import { isFromUser, textBlocks } from "./messages";
import { PROVIDER, SKILL_TOOL } from "./skills";
import type { Context } from "./types";

export interface LoadedDocument {
  name: string;
  directory: string;
  content: string;
}

type Input = Record<string, unknown>;

/** `asUsual` lets the harness answer the call, and says whether it could. With no result, its answer stands. */
type Load = (session: Session, input: Input, asUsual: () => Promise<boolean>) => Promise<LoadedDocument | undefined>;

/** Words a skill as the harness does, whose catalog tells the model not to load such a block again. */
export function skillBlock({ name, directory, content }: LoadedDocument): string {
  const resources = `<skill_resources>\nThis skill's relative paths start from ${directory}\n</skill_resources>`;
  const instructions = `<skill_instructions>\n${content}\n</skill_instructions>`;
  return `<skill_content name="${name}">\n${resources}\n\n${instructions}\n</skill_content>`;
}

export class SkillCalls {
  private readonly openings = new WeakMap<Session, string[]>();

  constructor(
    private readonly ctx: Context,
    private readonly handles: Handles,
  ) {
    // The harness loads a typed skill in a listener of its own, and tells the provider nothing of the message.
    ctx.on(
      "agent/pre-step",
      ({ agent, messages }, next) => {
        const session = handles.session(agent);
        const texts = messages.filter(isFromUser).map(({ content }) => content[0]?.text ?? "");
        this.openings.set(session, texts);
        return next().finally(() => this.openings.delete(session));
      },
      { prepend: true },
    );
  }

  /** Returns the opening text of each message from the user in the step that is being prepared. */
  beingTyped(session: Session): string[] {
    return this.openings.get(session) ?? [];
  }

  /** Offers `load` each call of the skill tool, after every guard has let it through. If it rejects, the call fails. */
  answerCalls(load: Load): void {
    this.ctx.on("tools/execute", async (execution, next) => {
      const { name, agent } = execution;
      if (name !== SKILL_TOOL || !agent || !this.ctx.get("tools")?.get(name, agent)) return next();
      let usual: ReturnType<typeof next> | undefined;
      const asUsual = () => (usual ??= next());
      try {
        const input = Object(execution.arguments);
        const loaded = await load(this.handles.session(agent), input, async () => !(await asUsual()).isError);
        if (!loaded) return await asUsual();
        const resourceBase = { kind: "directory", path: loaded.directory };
        const value = { name: loaded.name, provider: PROVIDER, resourceBase, content: loaded.content };
        return { isError: false, content: [], value };
      } catch (error) {
        const message = reasonOf(error);
        return { isError: true, content: textBlocks(`Error: ${message}`), error: { message } };
      }
    });
  }

  /** Makes a call again with the input that `correct` returns, through the whole pipeline, so guards see that too. */
  redirectCalls(correct: (session: Session, tool: string, input: Input) => Input | undefined): void {
    this.ctx.on(
      "tools/execute",
      (execution, next) => {
        const { name, agent, callId, rootCallId, token, signal } = execution;
        const input = agent && correct(this.handles.session(agent), name, Object(execution.arguments));
        const tools = input && this.ctx.get("tools");
        if (!tools) return next();
        return tools.execute({ name, arguments: input, callId, rootCallId, parent: token, agent, signal });
      },
      // Going first keeps the call from being counted, and its result from being reviewed, a second time.
      { prepend: true },
    );
  }
}
