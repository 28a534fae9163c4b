/** Takes from one session the servers and tools that its view leaves out, whoever has mounted them. */
import {
  type PromptFilter,
  RESOURCE_TOOLS,
  type RequestFacts,
  resourceServerOf,
  type Session,
  type ToolHost,
} from "./adapter";
import type { Daemon } from "./daemon";
import type { Sessions } from "./sessions";
import type { View } from "./view";

export class Narrowing {
  constructor(
    private readonly host: ToolHost,
    private readonly daemon: Daemon,
    private readonly sessions: Sessions,
  ) {
    host.tools.refuseCalls((call) => {
      const { name, session } = call;
      const view = sessions.viewOf(session);
      if (!view.roleAllows(name)) return `Your role does not allow the tool ${name}.`;
      const server = resourceServerOf(call);
      const isRefused = session && server !== undefined && !this.mayReadResources(session, view, server);
      return isRefused ? `The MCP server "${server}" is not available in this session.` : undefined;
    });
  }

  /** Lists the inherited tools to hide. It goes by what is registered now, so it covers a server that connects late. */
  toolsToHide(session: Session, view: View, facts: RequestFacts): string[] {
    const deniedByRole = view.role
      ? this.host.tools.inheritedNames(session).filter((name) => !view.roleAllows(name))
      : [];
    return [...new Set([...deniedByRole, ...this.serverToolsToHide(session, view, facts)])];
  }

  /** Says whether the session has this tool of a server at this moment. */
  hasTool(session: Session, view: View, mount: string, tool: string): boolean {
    const isWithheld = view.serversOnDemand.has(mount) && !this.sessions.grants.has(session, "tool", tool);
    return view.admitsTool(mount, tool) && !isWithheld;
  }

  /** Keeps the prompt from mentioning the tools and servers that the session does not get. */
  promptFilter(session: Session, view: View): PromptFilter {
    // A tool that was registered for this session alone cannot be hidden, only left out of the prompt and refused.
    const showsTool = view.role ? (name: string) => view.roleAllows(name) : undefined;
    if (!view.narrowsTools) return { showsTool };
    return {
      showsTool,
      servers: {
        showsInstructions: (mount) => !view.serversOnDemand.has(mount) && !this.isLeftOut(session, view, mount),
        showsResources: (mount) => this.showsResources(session, view, mount),
      },
    };
  }

  private serverToolsToHide(session: Session, view: View, facts: RequestFacts): string[] {
    if (!view.narrowsTools) return [];
    const hidden = [...this.sharedServers()].flatMap(([mount, tools]) => {
      const unwanted = view.getsSharedServer(mount)
        ? tools.filter((name) => !this.hasTool(session, view, mount, name))
        : tools;
      return unwanted.length > 0 && this.inheritsSharedServer(session, tools) ? unwanted : [];
    });
    if (facts.resourceServers().some((mount) => this.showsResources(session, view, mount))) return hidden;
    const idle = RESOURCE_TOOLS.filter((name) => !this.sessions.grants.has(session, "tool", name));
    return [...hidden, ...idle.filter((name) => this.host.tools.sharedNames().includes(name))];
  }

  private showsResources(session: Session, view: View, mount: string): boolean {
    return !view.serversOnDemand.has(mount) && this.mayReadResources(session, view, mount);
  }

  private mayReadResources(session: Session, view: View, mount: string): boolean {
    const projectServer = [...view.project.servers.values()].find((server) => server.mount === mount);
    return projectServer ? projectServer.hasResources : !this.isLeftOut(session, view, mount);
  }

  private isLeftOut(session: Session, view: View, mount: string): boolean {
    const tools = view.admitsServer(mount) ? undefined : this.sharedServers().get(mount);
    return tools !== undefined && this.inheritsSharedServer(session, tools);
  }

  /** Returns false if the session's agent preset has a server of the same name, which we must leave alone. */
  private inheritsSharedServer(session: Session, [tool]: string[]): boolean {
    return !tool || this.host.tools.inheritsShared(session, tool);
  }

  /** Maps each shared server to its tools. Given servers `a` and `a__b`, the tool `mcp__a__b__c` belongs to `a__b`. */
  private sharedServers(): Map<string, string[]> {
    const planned = [...this.daemon.plan.servers.values()];
    const ours = new Map(planned.flatMap(({ mount, tools }) => tools.map(({ name }) => [name, mount] as const)));
    const mounts = [...planned.map(({ mount }) => mount), ...this.host.mcpClient.enabledServerNames()];
    const servers = new Map(mounts.sort((a, b) => b.length - a.length).map((mount) => [mount, [] as string[]]));
    for (const name of this.host.tools.sharedNames().filter((each) => each.startsWith("mcp__"))) {
      const mount =
        ours.get(name) ?? mounts.find((each) => name.startsWith(`mcp__${each}__`)) ?? name.split("__")[1] ?? "";
      if (!servers.get(mount)?.push(name)) servers.set(mount, [name]);
    }
    return servers;
  }
}
