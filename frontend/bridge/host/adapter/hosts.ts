/**
 * Groups the adapter's operations by the services that they need. A part of the bridge is given one such host.
 *
 * A listener that is added through a host is removed when that part is unloaded.
 */
import { Commands } from "./commands";
import type { Handles } from "./handles";
import { lifetimeOf } from "./lifetime";
import { McpClient } from "./mcpClient";
import { McpLog } from "./mcpLog";
import { McpResources } from "./mcpResources";
import { DefaultModel, Models } from "./models";
import { NativeCatalog } from "./nativeCatalog";
import { Presets } from "./presets";
import { Prompt } from "./prompt";
import { Requests } from "./requests";
import { SessionEvents } from "./sessionEvents";
import { Shell } from "./shell";
import { SkillCalls } from "./skillCalls";
import { Skills } from "./skills";
import { Subagents } from "./subagents";
import { ToolDefinitions } from "./toolDefinitions";
import { ToolEvents } from "./toolEvents";
import { ToolPipeline } from "./toolPipeline";
import { Tools } from "./tools";
import { Turns } from "./turns";
import type { Context, With } from "./types";
import { WebServer } from "./webServer";
import { Workspaces } from "./workspaces";

export type SessionHost = ReturnType<typeof sessionHost>;
export type CatalogHost = ReturnType<typeof catalogHost>;
export type ToolHost = ReturnType<typeof toolHost>;
export type ModelHost = ReturnType<typeof modelHost>;
export type WorkspaceHost = ReturnType<typeof workspaceHost>;
export type WebHost = ReturnType<typeof webHost>;

export function sessionHost(ctx: With<"agents">, handles: Handles) {
  return {
    ...lifetimeOf(ctx),
    sessionEvents: new SessionEvents(ctx, handles),
    turns: new Turns(ctx, handles),
    toolEvents: new ToolEvents(ctx, handles),
    presets: new Presets(ctx, handles),
    shell: new Shell(ctx, handles),
    withCatalog(start: (host: CatalogHost) => void): void {
      ctx.inject(["skills", "commands", "loader"], (ready) => start(catalogHost(ready, handles)));
    },
    withTools(start: (host: ToolHost) => void): void {
      ctx.inject(["tools", "systemPrompt", "loader"], (ready) => start(toolHost(ready, handles)));
    },
  };
}

function catalogHost(ctx: With<"skills" | "commands" | "loader">, handles: Handles) {
  return {
    ...sessionPart(ctx, handles),
    skills: new Skills(ctx, handles),
    skillCalls: new SkillCalls(ctx, handles),
    commands: new Commands(ctx, handles),
    nativeCatalog: new NativeCatalog(ctx),
  };
}

function toolHost(ctx: With<"tools" | "systemPrompt" | "loader">, handles: Handles) {
  return {
    ...sessionPart(ctx, handles),
    tools: new Tools(ctx, handles),
    definitions: new ToolDefinitions(ctx, handles),
    pipeline: new ToolPipeline(ctx, handles),
    prompt: new Prompt(ctx, handles),
    requests: new Requests(ctx, handles),
    mcpClient: new McpClient(ctx),
    mcpLog: new McpLog(ctx),
    mcpResources: new McpResources(ctx, handles),
    models: new Models(ctx),
    subagents: new Subagents(ctx, handles),
  };
}

function sessionPart(ctx: Context, handles: Handles) {
  return { ...lifetimeOf(ctx), sessionEvents: new SessionEvents(ctx, handles), shell: new Shell(ctx, handles) };
}

export function modelHost(ctx: With<"llm" | "agentDefaultModel">) {
  return { defaultModel: new DefaultModel(ctx) };
}

export function workspaceHost(ctx: With<"workspaceRegistry" | "loader">) {
  return { ...lifetimeOf(ctx), workspaces: new Workspaces(ctx), models: new Models(ctx) };
}

export function webHost(ctx: With<"webServer" | "connection">) {
  return { ...lifetimeOf(ctx), webServer: new WebServer(ctx) };
}
