/** Lists the skills and commands that the harness has outside any project. */
import type { NativeSkill } from "../../../src/wire/schema";
import { PROVIDER } from "./skills";
import type { With } from "./types";

export class NativeCatalog {
  constructor(private readonly ctx: With<"skills" | "commands" | "loader">) {}

  onChange(listener: () => void): void {
    this.ctx.on("skills/change", listener);
    this.ctx.on("commands/change", listener);
  }

  /** Leaves out what is ours. Resolves with nothing while the harness cannot list every skill. */
  async list(
    isOurCommand: (name: string) => boolean,
  ): Promise<{ skills: NativeSkill[]; commands: string[] } | undefined> {
    const { ctx } = this;
    // A listing made while the harness boots would leave out whatever has not loaded yet.
    await ctx.loader.await();
    // In the web profile these belong to an agent preset, and a global listing has none of them.
    const lease = await ctx.get("agentPresets")?.acquireScope();
    try {
      const { skills, complete } = await ctx.skills.snapshot({ scope: lease?.key });
      if (!complete) return undefined;
      return {
        skills: skills
          .filter((skill) => skill.provider !== PROVIDER)
          .map(({ name, description, source, path, invocation }) => ({
            name,
            description,
            source,
            path: path ?? null,
            ...invocation,
          })),
        commands: ctx.commands
          .list(lease?.key)
          .map(({ name }) => name)
          .filter((name) => !isOurCommand(name)),
      };
    } finally {
      await lease?.[Symbol.asyncDispose]();
    }
  }
}
