/** Makes our commands callable: from the slash menu, and in profiles that have none, from the start of a message. */
import { randomUUID } from "node:crypto";
import type { CommandPlan, PromptPlan } from "../../src/wire/schema";
import type { Agent, Context, Message, With } from "./adapter/types";
import { isSubagent, placeOf } from "./agents";
import { type Daemon, SLOW_MS } from "./daemon";
import { Registries, Registry, type Wanted } from "./registrations";
import { render } from "./rendering";
import { reasonOf, safely, warn } from "./safely";
import type { Sessions } from "./sessions";
import type { View } from "./view";

type Planned = CommandPlan | PromptPlan;

const MCP_COMMAND = "mcp";
const TYPED_COMMAND = /^\s*\/([a-z][a-z0-9_-]*)(\s.*)?$/s;

/** Returns a test for whether a registered command is one of ours. */
export function provideCommands(
  ctx: With<"commands" | "loader">,
  daemon: Daemon,
  sessions: Sessions,
): (name: string) => boolean {
  const registered = new Registry();
  const perSession = new Registries(ctx);
  const expanded = new Set<string>();
  let isActive = false;

  const planned = (): Planned[] => [...daemon.plan.commands.values(), ...daemon.plan.prompts.values()];
  const isShared = (view: View, command: Planned) =>
    command.table === "prompts" ? view.shares(command.mount) : view.admitsCommand(command.name);
  const ownOf = (view: View): Planned[] => [
    ...[...view.own.commands.values()].filter(({ name }) => view.admitsCommand(name)),
    ...view.own.prompts.values(),
  ];

  /** A server's prompt takes as long as its server does, which the daemon bounds. */
  const expand = (command: Planned, agent: Agent, input: string) =>
    render(ctx, daemon, {
      id: command.id,
      input,
      agent,
      milliseconds: command.table === "prompts" ? SLOW_MS : undefined,
    });

  const registerMcp = () =>
    ctx.commands.register({
      name: MCP_COMMAND,
      description: "Show, check, call and switch MCP servers",
      input: { hint: "[server] [tools | health | probe | call <tool> [json] | enable | disable]" },
      handler: ({ agent, rawInput }) =>
        daemon.ask({ type: "slash", input: rawInput, ...placeOf(ctx, agent) }, SLOW_MS).then(
          (text) => ({ kind: "success", text }),
          (error) => ({ kind: "error", text: reasonOf(error) }),
        ),
    });

  const register = (scope: Context, command: Planned) =>
    scope.get("commands")?.register({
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
    // The daemon renames a command whose name another plugin has, once it has our report.
    const taken = new Set(ctx.commands.list(undefined).map(({ name }) => name));
    const isFree = (name: string) => registered.has(name) || !taken.has(name);
    const wantedIn = (scope: Context, commands: Planned[]) =>
      new Map<string, Wanted>(
        commands
          .filter(({ name }) => isFree(name))
          .map((command) => [command.name, { terms: command, register: () => register(scope, command) }]),
      );
    // No session can hide a global command, so one that any session leaves out is given to each of the others.
    const agents = sessions.agents().filter((agent) => !isSubagent(agent));
    const views = agents.map((agent) => sessions.of(agent));
    const { true: common = [], false: contested = [] } = Object.groupBy(
      planned(),
      (command) => `${views.every((view) => isShared(view, command))}`,
    );
    const wanted = wantedIn(ctx, common);
    if (isFree(MCP_COMMAND)) wanted.set(MCP_COMMAND, { terms: "", register: registerMcp });
    registered.update(wanted);
    for (const agent of agents) {
      const view = sessions.of(agent);
      perSession
        .of(agent)
        .update(wantedIn(agent.ctx, [...contested.filter((command) => isShared(view, command)), ...ownOf(view)]));
    }
  }

  async function expandTyped(message: Message, agent: Agent): Promise<Message> {
    const [first, ...rest] = message.content;
    // What a subagent is told was written by the model, and commands are the user's.
    const isUsers = message.source.kind === "user" && !isSubagent(agent);
    const [, name, input = ""] = (isUsers && !expanded.delete(message.id) && first?.text?.match(TYPED_COMMAND)) || [];
    const view = sessions.of(agent);
    const command =
      name &&
      [...ownOf(view), ...planned().filter((other) => isShared(view, other))].find((other) => other.name === name);
    if (!command) return message;
    return { ...message, content: [{ type: "text", text: await expand(command, agent, input) }, ...rest] };
  }

  ctx.effect(() => daemon.follow((changed) => (changed.has("commands") || changed.has("prompts")) && update()));
  ctx.effect(() => sessions.onChange(update));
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
