/** Tells the daemon which skills and commands the harness has without us, so that it can list them and avoid them. */
import type { CatalogHost } from "./adapter";
import type { Daemon } from "./daemon";
import { createReporter } from "./reporter";

export function reportNativeResources(
  host: CatalogHost,
  daemon: Daemon,
  isOurCommand: (name: string) => boolean,
): void {
  const reportSoon = createReporter(host, daemon, async () => {
    const listed = await host.nativeCatalog.list(isOurCommand);
    return listed && { type: "natives", ...listed };
  });
  host.nativeCatalog.onChange(reportSoon);
}
