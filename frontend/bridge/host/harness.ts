/** The parts of the harness (0.2.1) that the bridge touches. It publishes no types that we could import. */
import type { IncomingMessage, ServerResponse } from "node:http";
import type { Duplex } from "node:stream";

export type Dispose = () => unknown;

export interface Lookup {
  cwd?: string;
  signal?: AbortSignal;
  scope?: unknown;
}

export interface Skill {
  name: string;
  description: string;
  provider: string;
  source: string;
  invocation: { modelInvocable: boolean; userInvocable: boolean };
  path?: string;
  resourceBase?: { kind: string; path?: string };
}

export interface Candidate<Locator> extends Skill {
  rank: number;
  locator: Locator;
}

export type LoadedSkill = Skill & { content: string };

export interface SkillProvider<Locator> {
  name: string;
  list(lookup: Lookup): Promise<{ candidates: Candidate<Locator>[]; complete: boolean }>;
  get(candidate: Candidate<Locator>, lookup: Lookup): Promise<LoadedSkill | undefined>;
}

export interface Skills {
  registerProvider<Locator>(create: (control: { invalidate(): void }) => SkillProvider<Locator>): Dispose;
  snapshot(lookup: Lookup): Promise<{ skills: Skill[]; complete: boolean }>;
  get(name: string, lookup: Lookup): Promise<LoadedSkill | undefined>;
}

export interface Message {
  id: string;
  role: "user";
  content: { type: string; text?: string }[];
  source: { kind: string };
}

export interface Agent {
  id: string;
  ctx: Context;
  session: { header: { cwd?: string; origin?: string } };
  followup(message: Message): void;
}

export interface Command {
  name: string;
  description: string;
  input: { hint: string };
  handler(call: { agent: Agent; rawInput: string }): Promise<{ kind: "success" | "error"; text?: string }>;
}

export type Step = { kind: "reject" } | { kind: "enter"; messages: Message[] };

interface Services {
  loader: {
    import(specifier: "@deepseek-ai/dsh-app-boot"): Promise<{ getDshRuntimeVersion?(): string }>;
    import(specifier: "@deepseek-ai/dsh-scope"): Promise<{ scopeParentOf(agent: Agent): unknown }>;
    entries(): Iterable<{ options: { id: string }; refresh(): Promise<unknown> }>;
    await(): Promise<void>;
  };
  skills: Skills;
  commands: { register(command: Command): Dispose; list(agent: unknown): readonly { name: string }[] };
  agents: { list(): Agent[] };
  agentPresets: { acquireScope(): Promise<{ key: unknown } & AsyncDisposable> };
  profileContext: { name: string; home: string };
  workingDirectory: { get(session: Agent["session"]): string | undefined };
  connection: { requestRejection(request: IncomingMessage): number | undefined };
  webServer: {
    register(route: {
      kind: "prefix";
      path: string;
      handler(request: IncomingMessage, response: ServerResponse): Promise<void>;
    }): Dispose;
    registerUpgrade(route: {
      path: string;
      handler(request: IncomingMessage, socket: Duplex, head: Buffer): Promise<void>;
    }): Dispose;
  };
}

interface Events {
  "agent/created"(event: { agent: Agent }): void;
  "agent/disposed"(event: { agent: Agent }): void;
  "agent/pre-step"(event: { agent: Agent }, next: () => Promise<Step>): Promise<Step>;
  "system-prompt/assemble"(assembly: unknown, context: { agent?: Agent }, next: () => unknown): Promise<unknown>;
  "skills/change"(): void;
  "commands/change"(): void;
}

export interface Context {
  get<Name extends keyof Services>(name: Name): Services[Name] | undefined;
  inject<Name extends keyof Services>(names: Name[], apply: (ctx: With<Name>) => unknown): void;
  on<Name extends keyof Events>(name: Name, listener: Events[Name], options?: { prepend: boolean }): Dispose;
  effect(start: () => Dispose): void;
}

export type With<Name extends keyof Services> = Context & Pick<Services, Name>;
