/** Adds sections to the system prompt, and removes from an assembled prompt what a session does not get. */
import type { Handles, Session } from "./handles";
import type { Dispose } from "./lifetime";
import type { Assembly, With } from "./types";

const INSTRUCTIONS_PREFIX = "mcp:";
const PERSONA_SECTION = "deployment:persona-prefix";
const RESOURCE_SERVERS_SECTION = "mcp-resource-servers";
const NAME_LIST = /\[".*"\]/;

/** Says what one session's prompt may mention. An absent field leaves that part of the prompt as it is. */
export interface PromptFilter {
  showsTool?: (name: string) => boolean;
  servers?: {
    showsInstructions(server: string): boolean;
    showsResources(server: string): boolean;
  };
}

export class Prompt {
  constructor(
    private readonly ctx: With<"systemPrompt">,
    private readonly handles: Handles,
  ) {}

  /** Adds a server's instructions. A session's, even if empty, cover those of a shared server with the same name. */
  addServerInstructions(session: Session | undefined, server: string, instructions: string): Dispose | undefined {
    const text = instructions && `### MCP server: ${server}\n\n${instructions}`;
    return this.addSection(session, `${INSTRUCTIONS_PREFIX}${server}`, text);
  }

  /** Adds a text of ours beside the servers' instructions. */
  addNote(session: Session, name: string, text: string): Dispose | undefined {
    return this.addSection(session, `dsh-loadout:${name}`, text);
  }

  /** Replaces the opening of the prompt, which says who the model is. */
  addPersona(session: Session, instructions: string): Dispose | undefined {
    return this.addSection(session, PERSONA_SECTION, instructions, 0);
  }

  private addSection(
    session: Session | undefined,
    name: string,
    text: string,
    order = this.ctx.systemPrompt.getSectionOrder("MCP_SERVERS"),
  ): Dispose | undefined {
    const prompt = this.handles.contextFor(session, this.ctx).get("systemPrompt");
    return prompt?.section({ name, order, interpolate: false, text });
  }
}

/** Returns the servers that the prompt names as having resources. */
export function resourceServersIn({ sections }: Assembly): string[] {
  return JSON.parse(sections.find(({ name }) => name === RESOURCE_SERVERS_SECTION)?.text.match(NAME_LIST)?.[0] ?? "[]");
}

export function filterPrompt(whole: Assembly, { showsTool, servers }: PromptFilter): Assembly {
  const assembly = showsTool ? { ...whole, tools: whole.tools.filter(({ name }) => showsTool(name)) } : whole;
  if (!servers) return assembly;
  const readable = resourceServersIn(assembly).filter(servers.showsResources);
  const sections = assembly.sections.flatMap((section) => {
    if (section.name === RESOURCE_SERVERS_SECTION) {
      if (readable.length === 0) return [];
      return { ...section, text: section.text.replace(NAME_LIST, () => JSON.stringify(readable)) };
    }
    if (!section.name.startsWith(INSTRUCTIONS_PREFIX)) return section;
    return servers.showsInstructions(section.name.slice(INSTRUCTIONS_PREFIX.length)) ? section : [];
  });
  return { ...assembly, sections };
}
