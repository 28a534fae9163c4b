/** Declares the parts of the harness (0.2.1) that the adapter uses. The harness publishes no types to import. */
import type { IncomingMessage, ServerResponse } from "node:http";
import type { Duplex } from "node:stream";

type Dispose = () => unknown;

export interface Lookup {
  cwd?: string;
  signal?: AbortSignal;
  scope?: unknown;
  /** We add this field to name the session when `scope` is not the session itself. */
  agent?: Agent;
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

type LoadedSkill = Skill & { content: string };

export interface SkillProvider<Locator> {
  name: string;
  list(lookup: Lookup): Promise<{ candidates: Candidate<Locator>[]; complete: boolean }>;
  get(candidate: Candidate<Locator>, lookup: Lookup): Promise<LoadedSkill | undefined>;
}

interface Skills {
  registerProvider<Locator>(create: (control: { invalidate(): void }) => SkillProvider<Locator>): Dispose;
  snapshot(lookup: Lookup): Promise<{ skills: Skill[]; complete: boolean }>;
  get(name: string, lookup: Lookup): Promise<LoadedSkill | undefined>;
}

export type Block = { type: string; text?: string };

export interface Message {
  id: string;
  role: "user";
  content: Block[];
  source: { kind: string; name?: string; entries?: { name: string }[] };
}

export interface Agent {
  id: string;
  ctx: Context;
  session: { id: string; header: { cwd?: string; origin?: string; parentSession?: string; agentPreset?: string } };
  steer(message: Message): void;
  followup(message: Message): void;
}

interface Command {
  name: string;
  description: string;
  input: { hint: string };
  handler(call: { agent: Agent; rawInput: string }): Promise<{ kind: "success" | "error"; text?: string }>;
}

type Step = { kind: "reject" } | { kind: "enter"; messages: Message[] };

type StepListener = (
  event: { agent: Agent; messages: Message[]; signal: AbortSignal },
  next: () => Promise<Step>,
) => Promise<Step>;

export interface Assembly {
  sections: { name: string; text: string }[];
  tools: { name: string }[];
}

export interface Execution {
  callId: string;
  name: string;
  arguments?: unknown;
  agent?: Agent;
  signal: AbortSignal;
  rootCallId?: string;
  /** A call that is made from inside another has that one's `token` as its `parent`. */
  token?: symbol;
  parent?: symbol;
  deferContext?(message: Message): void;
}

interface ToolResult {
  isError: boolean;
  content: Block[];
  value?: unknown;
  error?: { message: string };
  additionalContexts?: Message[];
}

/** A definition is opaque to us, apart from the fields that we set. */
export interface ToolDefinition {
  name: string;
  isConcurrencySafe?(input: Record<string, unknown>): boolean;
}

export interface McpClientModule {
  createMcpToolDefinition(
    ctx: Context,
    tool: {
      name: string;
      rawName: string;
      description: string;
      inputSchema: object;
      outputSchema?: object;
      call(input: object, execution: Execution): Promise<unknown>;
    },
  ): ToolDefinition;
}

interface Fiber extends PromiseLike<unknown> {
  state: number;
  config?: Record<string, unknown>;
  dispose(): Promise<unknown>;
}

export interface LogMessage {
  type: string;
  args: unknown[];
}

/** Describes a server in a proposed service, which no released harness has. */
export interface McpStatus {
  serverName: string;
  phase: string;
  error?: string;
}

type ResourceMethod = "resources/list" | "resources/templates/list" | "resources/read";

interface LoaderEntry {
  options: { id: string; name: string; config?: Record<string, unknown> };
  disabled: boolean;
  fiber?: Fiber;
  refresh(): Promise<unknown>;
}

/** Words a question for the user in each of the harness's languages. */
export type Question = { en: string; zh: string };

/** Describes a connection of the `ws` package, which the harness includes. */
export interface ServerSocket {
  send(text: string): void;
  terminate(): void;
  on(event: "message" | "close" | "error", listener: (data: unknown) => void): void;
}

export interface SocketServer {
  clients: Set<ServerSocket>;
  handleUpgrade(request: IncomingMessage, socket: Duplex, head: Buffer, done: (socket: ServerSocket) => void): void;
}

interface Services {
  approval: {
    effectivePolicy(session: Agent["session"]): "ask" | "never";
    request(request: {
      agent: Agent;
      toolName: string;
      reason: string;
      displayReason: Question;
      signal: AbortSignal;
    }): Promise<string>;
  };
  tools: {
    register<Definition extends ToolDefinition>(definition: Definition): Dispose;
    get(name: string, scope: unknown): ToolDefinition | undefined;
    restrict(filter: { deny: string[] }): Dispose;
    guard(reasonToRefuse: (execution: Execution) => string | undefined): Dispose;
    schemas(scope?: unknown): { name: string; description: string; parameters: Record<string, unknown> }[];
    modeFor(agent: Agent): string;
    execute(call: Execution): Promise<ToolResult>;
  };
  systemPrompt: {
    section(section: { name: string; order: number; interpolate: false; text: string }): Dispose;
    getSectionOrder(name: "MCP_SERVERS"): number;
    assemble(context: unknown): Promise<Assembly>;
  };
  mcpResources: {
    register(
      server: string,
      provider: { request(request: { method: ResourceMethod }, execution: Execution): Promise<unknown> },
    ): Dispose;
  };
  agentDefaultModel: { currentSelection(): { provider: string; model: string } };
  llm: {
    stream(request: object): AsyncIterable<{ type: string; text?: string; reason?: { failure?: { message: string } } }>;
    listProviders(): { id: string }[];
    listModels(provider: string): Promise<{ id: string }[]>;
    resolveModelInfo(provider: string, model: string): Promise<{ reasoning?: { efforts: { id: string }[] } }>;
  };
  subagents: {
    resolveMaxDepth(configured: undefined): number | undefined;
    startActivation(
      start: object,
    ): Promise<{ result: Promise<{ output: Block[]; stopReason: unknown }>; dispose(): unknown }>;
  };
  shell: {
    resolve(request: object): unknown;
    execute(spec: unknown): Promise<{
      result(): Promise<{
        exitCode: number | null;
        timedOut: boolean;
        stdout: { text: string };
        stderr: { text: string };
      }>;
    }>;
  };
  sandboxPolicy: { resolve(subject: { session?: Agent["session"] }): { mode: string } };
  sandbox: { confine(argv: string[], policy: unknown): Promise<{ argv: string[] }> };
  mcpStatus: { list(): readonly McpStatus[] };
  loader: {
    import(specifier: "@deepseek-ai/dsh-app-boot"): Promise<{ getDshRuntimeVersion?(): string }>;
    import(specifier: "@deepseek-ai/dsh-scope"): Promise<{ scopeParentOf(agent: Agent): unknown }>;
    import(specifier: "@deepseek-ai/dsh-mcp-client"): Promise<McpClientModule>;
    import(
      specifier: "ws",
    ): Promise<{ WebSocketServer: new (options: { noServer: true; maxPayload: number }) => SocketServer }>;
    entries(): Iterable<LoaderEntry>;
    await(): Promise<void>;
  };
  skills: Skills;
  commands: { register(command: Command): Dispose; list(agent: unknown): readonly { name: string }[] };
  agents: { list(): Agent[]; get(id: string): Agent | undefined };
  sessionController: SessionController;
  sessionProjections: {
    stateOf(
      session: Agent["session"],
      key: "turnBoundary",
    ): { openTurnStartSeq: number | null; lastTurn: number } | undefined;
  };
  agentPresets: {
    defaultId: string;
    acquireScope(): Promise<{ key: unknown } & AsyncDisposable>;
    list(): Promise<{ id: string; name?: string; broken?: unknown }[]>;
    composedPreset(ctx: Context): string | undefined;
    select(agent: Agent, id: string): Promise<unknown>;
  };
  permissionPresets: {
    catalog(): { options: { value: string; name: string }[] };
    defaultPreset: string;
    current(session: Agent["session"]): string;
    set(session: Agent["session"], name: string): void;
  };
  workspaceRegistry: { list(): { id: string; path: string; title: string }[] };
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

export interface SessionController {
  create(request: { sessionId?: string; agentPreset?: string }): Promise<{ sessionId: string; agentPreset?: string }>;
  prompt(request: { sessionId: string }): Promise<unknown>;
}

type CallDecision = { kind: string; reason?: string; displayReason?: Question };
export type ResultReview = { kind: string; content?: Block[]; feedback?: Block[]; additionalContexts?: Message[] };

interface Events {
  "tools/pre-execute"(call: Execution, next: () => Promise<CallDecision>): Promise<CallDecision>;
  "tools/execute"(call: Execution, next: () => Promise<ToolResult>): Promise<ToolResult>;
  "tools/post-execute"(call: Execution, result: ToolResult, next: () => Promise<ResultReview>): Promise<ResultReview>;
  "agent/turn-stopping"(event: { agent: Agent; signal: AbortSignal }): unknown;
  "session/event"(
    session: Agent["session"],
    event: { type: string; data?: Partial<Message> & { name?: string; args?: string } },
  ): void;
  "agent/created"(event: { agent: Agent; source: string }): void;
  "agent/inbox/claimed"(event: { agent: Agent; message: Message }): void;
  "domain/changed"(event: { domain: string }): void;
  "permission-presets/catalog-changed"(): void;
  "session/created"(): void;
  "agent/disposed"(event: { agent: Agent }): void;
  "agent/pre-step": StepListener;
  "system-prompt/assemble"(
    assembly: Assembly,
    context: { agent?: Agent },
    next: () => Promise<Assembly>,
  ): Promise<Assembly>;
  "skills/change"(): void;
  "commands/change"(): void;
  "tools/change"(): void;
  "internal/status"(): void;
  "mcp/status"(status: McpStatus): void;
}

export interface Context {
  get<Name extends keyof Services>(name: Name): Services[Name] | undefined;
  inject<Name extends keyof Services>(names: Name[], apply: (ctx: With<Name>) => unknown): void;
  on<Name extends keyof Events>(
    name: Name,
    listener: Events[Name],
    options?: { prepend?: boolean; global?: boolean },
  ): Dispose;
  effect(start: () => Dispose): void;
  plugin(plugin: McpClientModule, config: unknown): Fiber;
  logger: {
    buffer?: LogMessage[];
    exporter(sink: { levels: { default: number }; export(message: LogMessage): void }): Dispose;
  };
}

/** Describes a context into which the named services have been injected. */
export type With<Name extends keyof Services> = Context & Pick<Services, Name>;
