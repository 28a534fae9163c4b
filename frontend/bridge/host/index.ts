/**
 * Starts the bridge, our plugin inside the harness. It applies what the daemon decides, and must never take the
 * harness down.
 *
 * This module exports no `inject`, because the repair must run before the services that need it can exist.
 */
import { openHarness } from "./adapter";
import { provideCommands } from "./commands";
import { answerCompletions } from "./completion";
import { Daemon } from "./daemon";
import { handOverServers } from "./handover";
import { Home } from "./home";
import { runHooks } from "./hooks";
import { issueTokensAtLogin } from "./login";
import { reportMounts } from "./mounts";
import { reportNativeResources } from "./nativeResources";
import { NoticeBoard } from "./noticeBoard";
import { postPlanNotices, serveNotices } from "./notices";
import { proxyPage } from "./proxy";
import { reasonOf, warn } from "./safely";
import { answerSandboxes } from "./sandboxes";
import { Sessions } from "./sessions";
import { provideSkills } from "./skills";
import { provideTools } from "./tools";
import { reportUsage } from "./usage";
import { reportWorkspaces } from "./workspaceDefaults";

export const name = "dsh-loadout";

/** Runs when the harness loads the plugin. `config.daemon` is the command line that starts the daemon. */
export async function apply(pluginContext: unknown, config?: { daemon?: string[] }): Promise<void> {
  try {
    const harness = await openHarness(pluginContext);
    if (!harness) return;
    const home = new Home(harness.home);
    const daemon = new Daemon(home, config?.daemon ?? [], {
      type: "hello",
      protocol: 1,
      profile: harness.profile,
      version: harness.version,
      pid: process.pid,
      environment: process.env as Record<string, string>,
    });
    const board = new NoticeBoard(harness.profile === "web");
    harness.whileLoaded(() => daemon.start());
    harness.whileLoaded(() => issueTokensAtLogin(home));
    await harness.withSessions((sessionHost) => {
      const sessions = new Sessions(sessionHost, daemon, home);
      sessionHost.whileLoaded(() => postPlanNotices(sessions, board));
      runHooks(sessionHost, daemon, sessions, board);
      answerSandboxes(sessionHost, daemon);
      reportUsage(sessionHost, daemon);
      sessionHost.withCatalog((host) => {
        const isOurCommand = provideCommands(host, daemon, sessions);
        reportNativeResources(host, daemon, isOurCommand);
        provideSkills(host, daemon, sessions);
      });
      sessionHost.withTools((host) => {
        const handovers = handOverServers(host, daemon);
        const isOurTool = provideTools(host, daemon, handovers, sessions);
        reportMounts(host, daemon, isOurTool, handovers);
      });
    });
    harness.withDefaultModel((host) => answerCompletions(host, daemon));
    harness.withWorkspaces((host) => reportWorkspaces(host, daemon));
    harness.withWebServer((host) => {
      proxyPage(host, daemon, home);
      serveNotices(host, board);
    });
    await harness.repair();
  } catch (error) {
    warn(`could not start: ${reasonOf(error)}`);
  }
}
