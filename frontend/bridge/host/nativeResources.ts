/** Tells the daemon which skills and commands the harness has without us, so that it can list them and avoid them. */
import type { Natives } from "../../src/wire/schema";
import type { With } from "./adapter/types";
import type { Daemon } from "./daemon";
import { reporter } from "./reporter";
import { PROVIDER } from "./skills";

type Context = With<"skills" | "commands" | "loader">;

export function reportNatives(ctx: Context, daemon: Daemon, isOurs: (command: string) => boolean): void {
  const reportSoon = reporter(ctx, daemon, () => survey(ctx, isOurs));
  ctx.on("skills/change", reportSoon);
  ctx.on("commands/change", reportSoon);
}

async function survey(ctx: Context, isOurs: (command: string) => boolean): Promise<Natives | undefined> {
  // A report made while the harness boots would leave out whatever has not loaded yet.
  await ctx.loader.await();
  // In the web profile these belong to an agent preset, and a global listing has none of them.
  const lease = await ctx.get("agentPresets")?.acquireScope();
  try {
    const { skills, complete } = await ctx.skills.snapshot({ scope: lease?.key });
    if (!complete) return undefined;
    return {
      type: "natives",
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
        .filter((name) => !isOurs(name)),
    };
  } finally {
    await lease?.[Symbol.asyncDispose]();
  }
}
