/** Mounts our servers on the harness's own MCP client, for users who have chosen that backend. */
import type { ServerPlan } from "../../src/wire/schema";
import type { Fiber, With } from "./adapter/types";
import type { Daemon } from "./daemon";
import { reasonOf, warn } from "./safely";
import { within } from "./waiting";

const FIRST_MOUNT_MS = 30_000;

export interface Handovers {
  /** The names that the harness's client has been given and has had its first try at. */
  mounted(): string[];
  /** A harness's first request waits for them, as it would for the harness's own rows. Says whether it did. */
  ready(): Promise<boolean>;
  onChange(listener: () => void): void;
}

export function handOver(ctx: With<"tools" | "loader">, daemon: Daemon): Handovers {
  const mounts = new Map<string, { terms: string; fiber: Promise<Fiber[]>; isUp: boolean }>();
  /** A name can be mounted again only when its last holder is gone. */
  let leaving: Promise<unknown> = Promise.resolve();
  let changed = () => {};
  let isFirstRequest = true;
  const planned = () => [...daemon.plan.servers.values()].filter((server) => server.handover);

  /** The fiber is in a list because it is thenable, and would otherwise be unwrapped. */
  async function mount({ id, mount: name }: ServerPlan): Promise<Fiber[]> {
    try {
      await leaving;
      const config = await daemon.ask({ type: "handover", id, session: null, cwd: null });
      const fiber = ctx.plugin(await ctx.loader.import("@deepseek-ai/dsh-mcp-client"), config);
      await fiber;
      const held = mounts.get(name);
      if (held) held.isUp = true;
      changed();
      return [fiber];
    } catch (error) {
      warn(`could not hand ${name} to the harness's client: ${reasonOf(error)}`);
      return [];
    }
  }

  ctx.effect(() =>
    daemon.follow(() => {
      for (const [name, { terms, fiber }] of mounts) {
        if (planned().some((server) => server.mount === name && server.handover === terms)) continue;
        mounts.delete(name);
        const gone = fiber.then(([held]) => held?.dispose()).catch((error) => warn(reasonOf(error)));
        leaving = Promise.all([leaving, gone]).then(() => changed());
      }
      for (const server of planned()) {
        if (!mounts.has(server.mount))
          mounts.set(server.mount, { terms: server.handover ?? "", fiber: mount(server), isUp: false });
      }
    }),
  );
  ctx.tools.guard(({ name }) => {
    const isExcluded = ({ mount: server, denied, allowed }: ServerPlan) =>
      denied.includes(name) || (allowed !== null && name.startsWith(`mcp__${server}__`) && !allowed.includes(name));
    return planned().some(isExcluded) ? `The tool ${name} is switched off.` : undefined;
  });

  return {
    mounted: () => [...mounts].filter(([, { isUp }]) => isUp).map(([name]) => name),
    async ready() {
      const waiting = isFirstRequest ? [...mounts.values()].filter(({ isUp }) => !isUp) : [];
      isFirstRequest = false;
      await within(FIRST_MOUNT_MS, Promise.all(waiting.map(({ fiber }) => fiber)));
      return waiting.length > 0;
    },
    onChange(listener) {
      changed = listener;
    },
  };
}
