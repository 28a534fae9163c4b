/** Takes from one session the servers and tools that its view leaves out, whoever has mounted them. */

import type { Agent, Assembly, With } from "./adapter/types";
import type { Daemon } from "./daemon";
import { CLIENT } from "./mounts";
import type { Sessions } from "./sessions";
import type { View } from "./view";

const INSTRUCTIONS = "mcp:";
const RESOURCE_SERVERS = "mcp-resource-servers";
export const RESOURCE_TOOLS = ["list_mcp_resources", "list_mcp_resource_templates", "read_mcp_resource"];
const NAME_LIST = /\[".*"\]/;

export class Narrowing {
  private names: string[] | undefined;

  constructor(
    private readonly ctx: With<"tools" | "loader">,
    private readonly daemon: Daemon,
    private readonly sessions: Sessions,
  ) {
    ctx.on("tools/change", () => {
      this.names = undefined;
    });
    ctx.tools.guard(({ name, agent, arguments: input }) => {
      if (!sessions.of(agent).roleAllows(name)) return `Your role does not allow the tool ${name}.`;
      const server = String((input as { server?: unknown } | undefined)?.server);
      const isShut = agent && RESOURCE_TOOLS.includes(name) && !this.hasResources(agent, sessions.of(agent), server);
      return isShut ? `The MCP server "${server}" is not available in this session.` : undefined;
    });
  }

  /** The shared tools to hide. It goes by what is registered now, so a server that connects late is covered too. */
  denied(agent: Agent, view: View, assembly: Assembly): string[] {
    const inherited = view.role ? this.ctx.tools.schemas(this.sessions.presetOf(agent)).map(({ name }) => name) : [];
    return [
      ...new Set([...inherited.filter((name) => !view.roleAllows(name)), ...this.leftOut(agent, view, assembly)]),
    ];
  }

  private leftOut(agent: Agent, view: View, assembly: Assembly): string[] {
    if (!view.narrowsTools) return [];
    const servers = this.servers();
    const denied = [...servers].flatMap(([mount, tools]) => {
      const unwanted = view.shares(mount) ? tools.filter((name) => !this.gives(agent, view, mount, name)) : tools;
      return unwanted.length > 0 && this.isShared(agent, tools) ? unwanted : [];
    });
    if (this.readable(agent, view, assembly).length > 0) return denied;
    const idle = RESOURCE_TOOLS.filter((name) => !this.sessions.grants.has(agent, "tool", name));
    return [...denied, ...idle.filter((name) => this.names?.includes(name))];
  }

  /** Whether the session has this tool of a server at this moment. */
  gives(agent: Agent, view: View, mount: string, tool: string): boolean {
    const isHeldBack = view.serversOnDemand.has(mount) && !this.sessions.grants.has(agent, "tool", tool);
    return view.admitsTool(mount, tool) && !isHeldBack;
  }

  private readable(agent: Agent, view: View, assembly: Assembly): string[] {
    return resourceServers(assembly).filter(
      (mount) => !view.serversOnDemand.has(mount) && this.hasResources(agent, view, mount),
    );
  }

  /** Without what the prompt says of servers that the session does not get. */
  prompt(agent: Agent, view: View, whole: Assembly): Assembly {
    // What was registered for this session alone cannot be restricted, only left unsaid and refused.
    const assembly = view.role ? { ...whole, tools: whole.tools.filter(({ name }) => view.roleAllows(name)) } : whole;
    if (!view.narrowsTools) return assembly;
    const readable = this.readable(agent, view, assembly);
    const sections = assembly.sections.flatMap((section) => {
      if (section.name === RESOURCE_SERVERS) {
        return readable.length > 0
          ? { ...section, text: section.text.replace(NAME_LIST, () => JSON.stringify(readable)) }
          : [];
      }
      const mount = section.name.slice(INSTRUCTIONS.length);
      if (!section.name.startsWith(INSTRUCTIONS)) return section;
      return view.serversOnDemand.has(mount) || this.isLeftOut(agent, view, mount) ? [] : section;
    });
    return { ...assembly, sections };
  }

  private hasResources(agent: Agent, view: View, mount: string): boolean {
    const own = [...view.own.servers.values()].find((server) => server.mount === mount);
    return own ? own.hasResources : !this.isLeftOut(agent, view, mount);
  }

  private isLeftOut(agent: Agent, view: View, mount: string): boolean {
    const tools = view.admitsServer(mount) ? undefined : this.servers().get(mount);
    return tools !== undefined && this.isShared(agent, tools);
  }

  /** A server that belongs to the session's agent preset is left alone, even under a shared one's name. */
  private isShared(agent: Agent, [tool]: string[]): boolean {
    return !tool || this.ctx.tools.get(tool, this.sessions.presetOf(agent)) === this.ctx.tools.get(tool, undefined);
  }

  /** Every server that all sessions share, with its tools. Of `a` and `a__b`, `mcp__a__b__c` is the latter's. */
  private servers(): Map<string, string[]> {
    this.names ??= this.ctx.tools.schemas().map(({ name }) => name);
    const planned = [...this.daemon.plan.servers.values()];
    const ours = new Map(planned.flatMap(({ mount, tools }) => tools.map(({ name }) => [name, mount] as const)));
    const rows = [...this.ctx.loader.entries()].filter(({ options, disabled }) => options.name === CLIENT && !disabled);
    const mounts = [
      ...planned.map(({ mount }) => mount),
      ...rows.map(({ fiber }) => String(fiber?.config?.serverName)),
    ];
    const servers = new Map(mounts.sort((a, b) => b.length - a.length).map((mount) => [mount, [] as string[]]));
    for (const name of this.names.filter((each) => each.startsWith("mcp__"))) {
      const mount =
        ours.get(name) ?? mounts.find((each) => name.startsWith(`mcp__${each}__`)) ?? name.split("__")[1] ?? "";
      if (!servers.get(mount)?.push(name)) servers.set(mount, [name]);
    }
    return servers;
  }
}

function resourceServers({ sections }: Assembly): string[] {
  return JSON.parse(sections.find(({ name }) => name === RESOURCE_SERVERS)?.text.match(NAME_LIST)?.[0] ?? "[]");
}
