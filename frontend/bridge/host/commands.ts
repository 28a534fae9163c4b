/** Makes our commands callable: from the slash menu, and in profiles that have none, from the start of a message. */
import type { CommandPlan, PromptPlan } from "../../src/wire/schema";
import type { CatalogHost, Session } from "./adapter";
import { type Daemon, LONG_TIMEOUT_MS } from "./daemon";
import { resolveDocumentNames } from "./documentNames";
import { type Registration, Registry, SessionRegistries } from "./registrations";
import { render } from "./rendering";
import { safely } from "./safely";
import { sessionFields } from "./sessionFields";
import type { Sessions } from "./sessions";
import type { View } from "./view";

type Command = CommandPlan | PromptPlan;

const MCP_COMMAND = "mcp";
const TYPED_COMMAND = /^\s*\/([a-z][a-z0-9_-]*)(\s.*)?$/s;

/** Returns a test for whether a shared command is one of ours. */
export function provideCommands(host: CatalogHost, daemon: Daemon, sessions: Sessions): (name: string) => boolean {
  const shared = new Registry();
  const perSession = new SessionRegistries(host);
  let isActive = false;
  let isUnloaded = false;

  const planned = (): Command[] => [...daemon.plan.commands.values(), ...daemon.plan.prompts.values()];

  function expand(command: Command, session: Session, input: string): Promise<string> {
    // A server's prompt takes as long as its server does, which the daemon bounds.
    const timeoutMs = command.table === "prompts" ? LONG_TIMEOUT_MS : undefined;
    return render(host, daemon, { id: command.id, input, session, timeoutMs });
  }

  const addMcpCommand = () =>
    host.commands.add(undefined, {
      name: MCP_COMMAND,
      description: "Show, check, call and switch MCP servers",
      hint: "[server] [tools | health | probe | call <tool> [json] | enable | disable]",
      run: (session, input) => daemon.ask({ type: "slash", input, ...sessionFields(session) }, LONG_TIMEOUT_MS),
    });

  const addCommand = (onlyFor: Session | undefined, command: Command) =>
    host.commands.add(onlyFor, {
      name: command.name,
      description: command.description,
      hint: command.hint,
      run: async (session, input) => void host.commands.submit(session, await expand(command, session, input)),
    });

  function update(): void {
    if (!isActive) return;
    // The daemon renames a command whose name another plugin has, once it has our report.
    const taken = new Set(host.commands.sharedNames());
    const isFree = (name: string) => shared.has(name) || !taken.has(name);
    const registrations = (session: Session | undefined, commands: Command[]) =>
      new Map<string, Registration>(
        commands
          .filter(({ name }) => isFree(name))
          .map((command) => [command.name, { inputs: command, register: () => addCommand(session, command) }]),
      );
    // No session can hide a shared command, so one that any session leaves out is given to each of the others.
    const userSessions = sessions.live().filter((session) => !session.isSubagent);
    const views = userSessions.map((session) => sessions.viewOf(session));
    const { forAll = [], forSome = [] } = Object.groupBy(planned(), (command) =>
      views.every((view) => admits(view, command)) ? "forAll" : "forSome",
    );
    const wanted = registrations(undefined, forAll);
    if (isFree(MCP_COMMAND)) wanted.set(MCP_COMMAND, { inputs: "", register: addMcpCommand });
    shared.update(wanted);
    for (const session of userSessions) {
      const view = sessions.viewOf(session);
      const commands = [...forSome.filter((command) => admits(view, command)), ...projectCommands(view)];
      perSession.of(session).update(registrations(session, commands));
    }
  }

  host.whileLoaded(() => daemon.follow((changed) => (changed.has("commands") || changed.has("prompts")) && update()));
  host.whileLoaded(() => sessions.onViewChange(update));
  host.onUnload(() => {
    isUnloaded = true;
  });
  // A plugin that found its command's name taken by us would fail to load, so every other plugin goes first.
  safely("register commands", async () => {
    await host.commands.otherPluginsLoaded();
    isActive = !isUnloaded;
    update();
  });
  const expandQualified = resolveDocumentNames(host, daemon, sessions);
  host.commands.expandTyped(async (session, text) => {
    const [, name, input = ""] = text.match(TYPED_COMMAND) ?? [];
    // What a subagent is told was written by the model, and commands are the user's.
    if (session.isSubagent) return undefined;
    if (!name) return expandQualified(session, text);
    const view = sessions.viewOf(session);
    const available = [...projectCommands(view), ...planned().filter((command) => admits(view, command))];
    const command = available.find((each) => each.name === name);
    return command && expand(command, session, input);
  });
  return (name) => shared.has(name);
}

function admits(view: View, command: Command): boolean {
  return command.table === "prompts" ? view.getsSharedServer(command.mount) : view.admitsCommand(command.name);
}

function projectCommands(view: View): Command[] {
  const { commands, prompts } = view.project;
  return [...[...commands.values()].filter(({ name }) => view.admitsCommand(name)), ...prompts.values()];
}
