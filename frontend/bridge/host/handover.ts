/** Hands our servers to the harness's own MCP client, for users who have chosen that backend. */
import type { ServerPlan } from "../../src/wire/schema";
import type { MountedServer, ToolHost } from "./adapter";
import type { Daemon } from "./daemon";
import { reasonOf, warn } from "./safely";
import { withTimeout } from "./waiting";

const FIRST_MOUNT_MS = 30_000;

export interface Handovers {
  /** Lists the servers that the harness's client has been given and has made its first attempt at. */
  mountedNames(): string[];
  /** Holds up a harness's first request, as the harness's configured servers would. Returns whether it waited. */
  waitForFirstMounts(): Promise<boolean>;
  onChange(listener: () => void): void;
}

interface Handover {
  /** The server is mounted afresh whenever this text in its plan changes. */
  fingerprint: string;
  mounting: Promise<MountedServer | undefined>;
  isMounted: boolean;
}

export function handOverServers(host: ToolHost, daemon: Daemon): Handovers {
  const handovers = new Map<string, Handover>();
  /** A name can be mounted again only when its last holder is gone. */
  let unmounting: Promise<unknown> = Promise.resolve();
  let notify = () => {};
  let isFirstRequest = true;
  const planned = () => [...daemon.plan.servers.values()].filter((server) => server.handover);

  async function mount({ id, mount: name }: ServerPlan): Promise<MountedServer | undefined> {
    try {
      await unmounting;
      const mounted = await host.mcpClient.mount(await daemon.ask({ type: "handover", id, session: null, cwd: null }));
      const handover = handovers.get(name);
      if (handover) handover.isMounted = true;
      notify();
      return mounted;
    } catch (error) {
      warn(`could not hand ${name} to the harness's client: ${reasonOf(error)}`);
      return undefined;
    }
  }

  host.whileLoaded(() =>
    daemon.follow(() => {
      for (const [name, { fingerprint, mounting }] of handovers) {
        if (planned().some((server) => server.mount === name && server.handover === fingerprint)) continue;
        handovers.delete(name);
        const gone = mounting.then((mounted) => mounted?.unmount()).catch((error) => warn(reasonOf(error)));
        unmounting = Promise.all([unmounting, gone]).then(() => notify());
      }
      for (const server of planned()) {
        if (handovers.has(server.mount)) continue;
        handovers.set(server.mount, { fingerprint: server.handover ?? "", mounting: mount(server), isMounted: false });
      }
    }),
  );
  host.tools.refuseCalls(({ name }) => {
    const isExcluded = ({ mount: server, denied, allowed }: ServerPlan) =>
      denied.includes(name) || (allowed !== null && name.startsWith(`mcp__${server}__`) && !allowed.includes(name));
    return planned().some(isExcluded) ? `The tool ${name} is switched off.` : undefined;
  });

  return {
    mountedNames: () => [...handovers].filter(([, { isMounted }]) => isMounted).map(([name]) => name),
    async waitForFirstMounts() {
      const waiting = isFirstRequest ? [...handovers.values()].filter(({ isMounted }) => !isMounted) : [];
      isFirstRequest = false;
      await withTimeout(FIRST_MOUNT_MS, Promise.all(waiting.map(({ mounting }) => mounting)));
      return waiting.length > 0;
    },
    onChange(listener) {
      notify = listener;
    },
  };
}
