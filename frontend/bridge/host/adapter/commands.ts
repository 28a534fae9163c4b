/** Registers slash commands, and sends or rewrites the user's messages for them. */
import { reasonOf, warn } from "../safely";
import type { Handles, Session } from "./handles";
import type { Dispose } from "./lifetime";
import { isFromUser, textBlocks, userMessage } from "./messages";
import type { Message, With } from "./types";

interface SlashCommand {
  name: string;
  description: string;
  hint: string;
  /** Carries out the command. The user is shown the text that it resolves with, if any, or why it rejects. */
  run(session: Session, input: string): Promise<string | undefined>;
}

type Expand = (session: Session, text: string) => Promise<string | undefined>;

export class Commands {
  private readonly submittedIds = new Set<string>();

  constructor(
    private readonly ctx: With<"commands" | "loader">,
    private readonly handles: Handles,
  ) {}

  /** Resolves when every other plugin has had its chance to register commands. */
  otherPluginsLoaded(): Promise<void> {
    return this.ctx.loader.await();
  }

  sharedNames(): string[] {
    return this.ctx.commands.list(undefined).map(({ name }) => name);
  }

  /** Adds a command for one session or, given no session, for all. No session can hide one that is for all. */
  add(session: Session | undefined, { name, description, hint, run }: SlashCommand): Dispose | undefined {
    const commands = this.handles.contextFor(session, this.ctx).get("commands");
    return commands?.register({
      name,
      description,
      // Without a hint the menu runs a command at once, before anything can be typed after it.
      input: { hint: hint.trim() || "[text]" },
      handler: async ({ agent, rawInput }) => {
        try {
          const text = await run(this.handles.session(agent), rawInput);
          return text === undefined ? { kind: "success" } : { kind: "success", text };
        } catch (error) {
          return { kind: "error", text: reasonOf(error) };
        }
      },
    });
  }

  /** Queues `text` as the user's next message. `expandTyped` leaves that message alone. */
  submit(session: Session, text: string): void {
    const message = userMessage(text);
    this.submittedIds.add(message.id);
    this.handles.agent(session).followup(message);
  }

  /** Offers `expand` the opening text of each message from the user. Any text that it returns is sent instead. */
  expandTyped(expand: Expand): void {
    this.ctx.on("agent/pre-step", async ({ agent }, next) => {
      const step = await next();
      if (step.kind !== "enter") return step;
      const messages = step.messages.map((message) =>
        this.expandMessage(this.handles.session(agent), message, expand).catch((error) => {
          warn(`a command was sent as typed: ${reasonOf(error)}`);
          const reason = `This command could not be run. Tell the user why: ${reasonOf(error)}`;
          return { ...message, content: [...message.content, ...textBlocks(reason)] };
        }),
      );
      return { ...step, messages: await Promise.all(messages) };
    });
  }

  private async expandMessage(session: Session, message: Message, expand: Expand): Promise<Message> {
    const [first, ...rest] = message.content;
    if (!isFromUser(message) || this.submittedIds.delete(message.id) || !first?.text) return message;
    const text = await expand(session, first.text);
    return text === undefined ? message : { ...message, content: [...textBlocks(text), ...rest] };
  }
}
