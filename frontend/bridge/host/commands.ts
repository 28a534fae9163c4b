/** Makes our commands callable: from the slash menu, and in profiles that have none, from the start of a message. */
import { randomUUID } from "node:crypto";
import type { CommandPlan } from "../../src/wire/schema";
import type { Daemon } from "./daemon";
import type { Agent, Dispose, Message, With } from "./harness";
import { reasonOf, safely, warn } from "./safely";

const TYPED_COMMAND = /^\s*\/([a-z][a-z0-9_-]*)(\s.*)?$/s;

/** Returns a test for whether a registered command is one of ours. */
export function provideCommands(ctx: With<"commands" | "loader">, daemon: Daemon): (name: string) => boolean {
  const registered = new Map<string, { command: CommandPlan; dispose: Dispose }>();
  const expanded = new Set<string>();
  let isActive = false;

  const expand = (command: CommandPlan, agent: Agent, input: string) =>
    daemon.render(command.id, ctx.get("workingDirectory")?.get(agent.session) ?? agent.session.header.cwd, input);

  const register = (command: CommandPlan) =>
    ctx.commands.register({
      name: command.name,
      description: command.description,
      // Without a hint the menu runs a command at once, before anything can be typed after it.
      input: { hint: command.hint.trim() || "[text]" },
      async handler({ agent, rawInput }) {
        try {
          const text = await expand(command, agent, rawInput);
          const id = randomUUID();
          expanded.add(id);
          agent.followup({ id, role: "user", content: [{ type: "text", text }], source: { kind: "user" } });
          return { kind: "success" };
        } catch (error) {
          return { kind: "error", text: reasonOf(error) };
        }
      },
    });

  function update(): void {
    if (!isActive) return;
    for (const [name, { command, dispose }] of registered) {
      if (daemon.plan.commands.get(command.id) === command) continue;
      registered.delete(name);
      dispose();
    }
    // The daemon renames a command whose name is taken, once it has our report.
    const taken = new Set(ctx.commands.list(undefined).map(({ name }) => name));
    for (const command of daemon.plan.commands.values()) {
      if (taken.has(command.name)) continue;
      safely(`register /${command.name}`, () => registered.set(command.name, { command, dispose: register(command) }));
    }
  }

  async function expandTyped(message: Message, agent: Agent): Promise<Message> {
    const [first, ...rest] = message.content;
    // What a subagent is told was written by the model, and commands are the user's.
    const isUsers = message.source.kind === "user" && agent.session.header.origin !== "subagent";
    const [, name, input = ""] = (isUsers && !expanded.delete(message.id) && first?.text?.match(TYPED_COMMAND)) || [];
    const command = name && [...daemon.plan.commands.values()].find((planned) => planned.name === name);
    if (!command) return message;
    return { ...message, content: [{ type: "text", text: await expand(command, agent, input) }, ...rest] };
  }

  ctx.effect(() => daemon.follow((changed) => changed.has("commands") && update()));
  let isDisposed = false;
  ctx.effect(() => () => {
    isDisposed = true;
  });
  // A plugin that found its command's name taken by us would fail to load, so every other plugin goes first.
  safely("register commands", async () => {
    await ctx.loader.await();
    isActive = !isDisposed;
    update();
  });
  ctx.on("agent/pre-step", async ({ agent }, next) => {
    const step = await next();
    if (step.kind !== "enter") return step;
    const messages = step.messages.map((message) =>
      expandTyped(message, agent).catch((error) => {
        warn(`a command was sent as typed: ${reasonOf(error)}`);
        return message;
      }),
    );
    return { ...step, messages: await Promise.all(messages) };
  });
  return (name) => registered.has(name);
}
