import { Running } from "../features/activity/Running";
import { t } from "../i18n";
import { composer, isProxied } from "../live/place";
import { route } from "../live/route";
import { connection } from "../live/socket";
import { daemon } from "../live/tables";
import { useLasting } from "../live/useLasting";
import { Empty } from "../ui/Empty";
import { lazily } from "../ui/lazily";
import { modals } from "../ui/Modal";
import { Overlay } from "../ui/Overlay";
import { Toasts } from "../ui/Toasts";
import { Banners } from "./Banners";
import { Header } from "./Header";
import { Library } from "./Library";

const Workspaces = lazily(async () => (await import("../features/workspaces/Workspaces")).Workspaces);
const Capabilities = lazily(async () => (await import("../features/workspaces/Capabilities")).Capabilities);
const Activity = lazily(async () => (await import("../features/activity/Activity")).Activity);
const Settings = lazily(async () => (await import("../features/settings/Settings")).Settings);
const Import = lazily(async () => (await import("../features/sharing/Import")).Import);
const VIEWS = { library: Library, workspaces: Workspaces, activity: Activity, settings: Settings };

export function App() {
  const Current = VIEWS[route.value.view];
  const isSlowToStart = useLasting(connection.value === "connecting" ? "connecting" : undefined);
  if (connection.value === "locked") {
    return (
      <main>
        <Empty title={t().lockedTitle} hint={isProxied ? t().lockedInHarness : t().lockedAlone}>
          <pre>{isProxied ? "dsh web" : "dsh-loadout serve"}</pre>
        </Empty>
      </main>
    );
  }
  return (
    <>
      {!composer && <Header />}
      <Banners />
      {daemon.value ? (
        composer ? (
          <Capabilities {...composer} />
        ) : (
          <Current />
        )
      ) : (
        isSlowToStart && <Empty title={t().waiting.loading} />
      )}
      {daemon.value && route.value.dialog === "import" && <Import />}
      {modals.value.length === 0 && <Toasts>{route.value.view !== "activity" && <Running />}</Toasts>}
      <Overlay />
    </>
  );
}
