/**
 * Says which tools are registered, and keeps tools from sessions.
 *
 * A shared tool is registered for all sessions. A session inherits those and its agent preset's.
 */
import type { MountedTool } from "../../../src/wire/schema";
import type { Handles, Session, ToolCall } from "./handles";
import type { Dispose } from "./lifetime";
import type { With } from "./types";

/** In PTC (programmatic tool calling) mode, the model calls every other tool from a program that this one runs. */
export const PROGRAM_TOOL = "run_code";

export class Tools {
  private cachedNames: string[] | undefined;

  constructor(
    private readonly ctx: With<"tools">,
    private readonly handles: Handles,
  ) {
    this.onChange(() => {
      this.cachedNames = undefined;
    });
  }

  onChange(listener: () => void): void {
    this.ctx.on("tools/change", listener);
  }

  shared(): MountedTool[] {
    return this.ctx.tools
      .schemas()
      .map(({ name, description, parameters }) => ({ name, description, inputSchema: parameters }));
  }

  sharedNames(): readonly string[] {
    this.cachedNames ??= this.ctx.tools.schemas().map(({ name }) => name);
    return this.cachedNames;
  }

  inheritedNames(session: Session): string[] {
    return this.ctx.tools.schemas(this.handles.inheritedScope(session)).map(({ name }) => name);
  }

  inherits(session: Session, name: string): boolean {
    return Boolean(this.ctx.tools.get(name, this.handles.inheritedScope(session)));
  }

  /** Says whether the session inherits the shared tool of this name, rather than one from its agent preset. */
  inheritsShared(session: Session, name: string): boolean {
    return this.isSharedIn(this.handles.inheritedScope(session), name);
  }

  /** Says whether the session has the shared tool of this name now, neither hidden nor replaced. */
  seesShared(session: Session, name: string): boolean {
    return this.isSharedIn(this.handles.agent(session), name);
  }

  /** Hides inherited tools from one session. Tools that are registered for that session alone stay visible. */
  hide(session: Session, names: string[]): Dispose | undefined {
    return this.handles.agent(session).ctx.get("tools")?.restrict({ deny: names });
  }

  /** Refuses each call for which `reasonToRefuse` returns a text. The model is shown that text. */
  refuseCalls(reasonToRefuse: (call: ToolCall) => string | undefined): void {
    this.ctx.tools.guard((execution) => reasonToRefuse(this.handles.call(execution)));
  }

  private isSharedIn(scope: unknown, name: string): boolean {
    return this.ctx.tools.get(name, scope) === this.ctx.tools.get(name, undefined);
  }
}
