/** Holds a server as it is being edited, and converts it to the form's fields and to one JSON document. */

import { isObject, parsed, soleServer } from "../../ui/json";
import { type Pair, same } from "../../ui/pasting";
import type { Policy, ServerConfig, Service } from "../../wire/schema";
import type { Json } from "../../wire/words";

const POLICY_KEY = "com.deepseek.harness";
const LONGEST_TIMEOUT_MS = 2 ** 31 - 1;
const STDIO_FIELDS = ["command", "args", "env", "cwd"];
const REMOTE_FIELDS = ["url", "headers"];

export type Fault = "nameRule" | "required" | "halfRow" | "timeoutRule";

export interface Draft {
  name: string;
  transport: Service["transport"];
  command: string;
  /** Each line is one argument. */
  args: string;
  env: Pair[];
  cwd: string;
  url: string;
  headers: Pair[];
  toolCall: string;
  startup: string;
  /** The draft was made from this, and takes from it whatever the form has no field for or has not changed. */
  config: Json;
  policy: Json;
}

const textOf = (value: unknown) => (typeof value === "string" ? value : value == null ? "" : JSON.stringify(value));
const pairsOf = (value: unknown) =>
  Object.entries(isObject(value) ? value : {}).map(([name, item]): Pair => [name, textOf(item)]);
const isBlank = ([name, value]: Pair) => !name.trim() && !value;

export function draftOf(name: string, config: Json, policy: Json = {}): Draft {
  const type = textOf(config.type).toLowerCase();
  const isRemote = type ? type !== "stdio" && type !== "local" : "url" in config && !config.command;
  return {
    name,
    transport: type === "sse" ? "sse" : isRemote ? "http" : "stdio",
    command: textOf(config.command),
    args: Array.isArray(config.args) ? config.args.map(textOf).join("\n") : textOf(config.args),
    env: pairsOf(config.env),
    cwd: textOf(config.cwd),
    url: textOf(config.url),
    headers: pairsOf(config.headers),
    toolCall: textOf(policy.toolCallTimeoutMs),
    startup: textOf(policy.startupTimeoutMs),
    config,
    policy,
  };
}

export function storedPolicy({ policy }: ServerConfig): Json {
  const { toolCallTimeoutMs, startupTimeoutMs, disabledTools, auth } = policy;
  const fields = { toolCallTimeoutMs: toolCallTimeoutMs.user, startupTimeoutMs: startupTimeoutMs.user, auth };
  return present({ ...fields, disabledTools: disabledTools.length > 0 ? disabledTools : null });
}

export function configOf(draft: Draft): Json {
  const before = draftOf(draft.name, draft.config);
  const map = (pairs: Pair[]) =>
    Object.fromEntries(pairs.filter((pair) => !isBlank(pair)).map(([name, value]) => [name.trim(), value]));
  const fields: Json = {
    command: draft.command.trim(),
    args: draft.args.split(/\r?\n/).filter((line) => line.trim()),
    env: map(draft.env),
    cwd: draft.cwd.trim(),
    url: draft.url.trim(),
    headers: map(draft.headers),
  };
  const [own, other] = draft.transport === "stdio" ? [STDIO_FIELDS, REMOTE_FIELDS] : [REMOTE_FIELDS, STDIO_FIELDS];
  const config = { ...draft.config };
  if (draft.transport !== before.transport) {
    config.type = draft.transport;
    for (const field of other) delete config[field];
  }
  for (const field of own as (keyof Draft)[]) {
    const isMalformed = field === "args" && field in config && !Array.isArray(config.args);
    if (same(draft[field], before[field]) && !isMalformed) continue;
    if (Object.keys(fields[field] as object).length > 0) config[field] = fields[field];
    else delete config[field];
  }
  return config;
}

export function policyOf({ policy, toolCall, startup }: Draft): Json {
  const timeout = (text: string) => (text.trim() === "" ? null : isTimeout(text) ? Number(text) : text);
  return present({ ...policy, toolCallTimeoutMs: timeout(toolCall), startupTimeoutMs: timeout(startup) });
}

/** Returns only the policy fields that differ from the stored ones. Null makes a field inherit again. */
export function policyChange(draft: Draft, stored: Json): Policy {
  const policy = policyOf(draft);
  const changed = Object.keys({ ...stored, ...policy }).filter((field) => !same(policy[field], stored[field]));
  return Object.fromEntries(changed.map((field) => [field, policy[field] ?? null]));
}

export function faultsOf(draft: Draft, isNew: boolean): Partial<Record<keyof Draft, Fault>> {
  const isStdio = draft.transport === "stdio";
  const field = isStdio ? "env" : "headers";
  const stored = pairsOf(draft.config[field]);
  const rows = draft[field].filter((pair) => !isBlank(pair));
  // An empty value that was stored that way is meant.
  const isHalf = (pair: Pair) => !pair[0].trim() || (!pair[1] && !stored.some((other) => same(other, pair)));
  const hasTwins = new Set(rows.map(([name]) => name.trim())).size < rows.length;
  return present({
    name: isNew && !/^[a-zA-Z0-9][\w-]{0,63}$/.test(draft.name) ? "nameRule" : null,
    [isStdio ? "command" : "url"]: (isStdio ? draft.command : draft.url).trim() ? null : "required",
    [field]: hasTwins || rows.some(isHalf) ? "halfRow" : null,
    toolCall: draft.toolCall.trim() && !isTimeout(draft.toolCall) ? "timeoutRule" : null,
    startup: draft.startup.trim() && !isTimeout(draft.startup) ? "timeoutRule" : null,
  });
}

export function documentOf(draft: Draft): string {
  const { name } = draft;
  return JSON.stringify(
    { mcpServers: { [name]: configOf(draft) }, [POLICY_KEY]: { mcpServers: { [name]: policyOf(draft) } } },
    null,
    2,
  );
}

export function fromDocument(text: string): Draft | "notJson" | "oneServer" {
  const document = parsed(text);
  const server = soleServer(document, "mcpServers");
  if (typeof server === "string") return server;
  const block = (document as Json)[POLICY_KEY];
  // It is the one server's policy, whatever name it was left under.
  const [policy] = Object.values(isObject(block) && isObject(block.mcpServers) ? block.mcpServers : {});
  return draftOf(...server, isObject(policy) ? policy : {});
}

function isTimeout(text: string): boolean {
  return /^\d+$/.test(text.trim()) && Number(text) >= 1 && Number(text) <= LONGEST_TIMEOUT_MS;
}

function present(fields: Json): Json {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value != null));
}
