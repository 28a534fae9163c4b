/** Loads what the harness has no name for: `plugin:name`, a skill with arguments, and a command through the skill tool. */
import { type CatalogHost, type LoadedDocument, type Session, SKILL_TOOL, skillBlock } from "./adapter";
import type { Daemon } from "./daemon";
import { render } from "./rendering";
import { sessionFields } from "./sessionFields";
import type { Sessions } from "./sessions";
import { forgetReferences, meaningOf } from "./suiteReferences";

const TYPED_QUALIFIED = /^\s*\/([\w.-]+(?::[\w.-]+)+)(\s.*)?$/s;
const CALLED = /^\s*\/?(\S+)(.*)$/s;

type Expand = (session: Session, text: string) => Promise<string | undefined>;

/** Returns a function that expands a message which starts with a qualified name. */
export function resolveDocumentNames(host: CatalogHost, daemon: Daemon, sessions: Sessions): Expand {
  async function load(session: Session, name: string, input: string, isTyped: boolean) {
    const found = await daemon.ask({ type: "resolve-name", name, isTyped, ...sessionFields(session) });
    if (!found) return undefined;
    return { ...found, content: await render(host, daemon, { id: found.id, input, session, isFromModel: !isTyped }) };
  }

  function hasCommand(session: Session, name: string): boolean {
    const commands = [...sessions.viewOf(session).project.commands.values(), ...daemon.plan.commands.values()];
    return commands.some((command) => command.name === name);
  }

  host.skillCalls.answerCalls(async (session, call, asUsual): Promise<LoadedDocument | undefined> => {
    const [, name, rest = ""] = (typeof call.name === "string" && call.name.match(CALLED)) || [];
    if (!name) return undefined;
    const input = `${rest} ${typeof call.args === "string" ? call.args : ""}`.trim();
    const isPlain = name === call.name && !name.includes(":") && !input;
    if (isPlain && ((await asUsual()) || !hasCommand(session, name))) return undefined;
    return load(session, name, input, false);
  });

  host.skillCalls.redirectCalls((session, tool, input) => {
    const field = tool === SKILL_TOOL ? "name" : tool === "persona" ? "persona" : undefined;
    const called = field && input[field];
    const [, name, rest = ""] = (typeof called === "string" && called.match(CALLED)) || [];
    const meant = name && meaningOf(session, field === "persona", name);
    return field && meant ? { ...input, [field]: meant + rest } : undefined;
  });
  host.sessionEvents.onTurnEnd(forgetReferences);

  return async (session, text) => {
    const [, name, input = ""] = text.match(TYPED_QUALIFIED) ?? [];
    if (!name) return undefined;
    const loaded = await load(session, name, input, true);
    return loaded?.isSkill ? `${text}\n\n${skillBlock(loaded)}` : loaded?.content;
  };
}
