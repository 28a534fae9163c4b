/**
 * Lists all that the rest of the bridge may use of the harness. Lint forbids importing this folder's other files.
 *
 * Nothing exported here exposes a context, a service or a message of the harness, so supporting another release of
 * the harness changes only this folder.
 */
export type { Session, ToolCall } from "./handles";
export { openHarness } from "./harness";
export type { CatalogHost, ModelHost, SessionHost, ToolHost, WebHost, WorkspaceHost } from "./hosts";
export type { Dispose, Lifetime } from "./lifetime";
export type { MountedServer } from "./mcpClient";
export { RESOURCE_TOOLS, resourceServerOf } from "./mcpResources";
export type { Setting } from "./presets";
export type { PromptFilter } from "./prompt";
export type { RequestFacts } from "./requests";
export { type LoadedDocument, skillBlock } from "./skillCalls";
export { type InheritedSkill, SKILL_TOOL, type SkillOverride, type SkillRequester } from "./skills";
export type { ModelChoice } from "./subagents";
export { PROGRAM_TOOL } from "./tools";
export { addCookieAtLogin } from "./webLogin";
export { refuseUpgrade } from "./webServer";
