/** Tells the daemon which skills and commands the harness has without us, so that it can list them and avoid them. */
import type { Natives } from "../../src/wire/schema";
import type { Daemon } from "./daemon";
import type { With } from "./harness";
import { safely } from "./safely";
import { PROVIDER } from "./skills";

const SETTLE_MS = 100;

type Context = With<"skills" | "commands" | "loader">;

export function reportNatives(ctx: Context, daemon: Daemon, isOurs: (command: string) => boolean): void {
  let timer: NodeJS.Timeout | undefined;
  let reported = "";
  let isDisposed = false;

  async function report(): Promise<void> {
    // A report made while the harness boots would leave out whatever has not loaded yet.
    await ctx.loader.await();
    const natives = !isDisposed && (await survey(ctx, isOurs));
    if (!natives || JSON.stringify(natives) === reported) return;
    reported = JSON.stringify(natives);
    daemon.send(natives);
  }

  function reportSoon(): void {
    clearTimeout(timer);
    timer = setTimeout(() => safely("report the harness's own skills", report), SETTLE_MS).unref();
  }

  ctx.on("skills/change", reportSoon);
  ctx.on("commands/change", reportSoon);
  ctx.effect(() =>
    daemon.follow((changed) => {
      if (!changed.has("connection")) return;
      reported = "";
      reportSoon();
    }),
  );
  ctx.effect(() => () => {
    isDisposed = true;
    clearTimeout(timer);
  });
  reportSoon();
}

async function survey(ctx: Context, isOurs: (command: string) => boolean): Promise<Natives | undefined> {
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
