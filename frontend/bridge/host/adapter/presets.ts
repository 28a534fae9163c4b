/** Gives a session one of the harness's agent presets or permission presets. A name that it lacks is an error. */
import type { Handles, Session } from "./handles";
import type { Context } from "./types";

export class Presets {
  constructor(
    private readonly ctx: Context,
    private readonly handles: Handles,
  ) {}

  /** Replaces only the default preset: any other is one that whoever made the session asked for. */
  async replaceDefaultAgentPreset(session: Session, id: string): Promise<void> {
    const [presets, agent] = [this.ctx.get("agentPresets"), this.handles.agent(session)];
    if (presets && (agent.session.header.agentPreset ?? presets.defaultId) === presets.defaultId) {
      await presets.select(agent, id);
    }
  }

  async setPermissionPreset(session: Session, name: string): Promise<void> {
    await this.ctx.get("permissionPresets")?.set(this.handles.agent(session).session, name);
  }
}
