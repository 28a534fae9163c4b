import { computed } from "@preact/signals";
import { Market, MarketActions } from "../features/market/Market";
import { ResourceActions, Resources } from "../features/resources/Resources";
import { FirstRun } from "../features/sharing/FirstRun";
import { t } from "../i18n";
import { firstRun } from "../live/preferences";
import { hrefOf, route, TABS } from "../live/route";
import { resourcesByKind, tables } from "../live/tables";
import { lazily } from "../ui/lazily";
import { Tabs } from "../ui/Tabs";
import { View } from "../ui/View";

const Servers = lazily(async () => (await import("../features/servers/Servers")).Servers);

const isFirstRun = computed(
  () =>
    firstRun.value === "offered" &&
    tables.sources.value.size === 0 &&
    ![...tables.operations.value.values()].some(({ action, phase }) => action === "import" && phase === "done"),
);

export function Library() {
  const current = route.value.tab;
  const tabs = TABS.map((tab) => ({
    href: hrefOf({ tab }),
    label: t().tabs[tab],
    count: tab === "market" ? tables.suites.value.size : resourcesByKind.value[tab].length,
    isCurrent: tab === current,
  }));
  const actions = current === "market" ? <MarketActions /> : <ResourceActions kind={current} />;
  return (
    <View title={t().views.library} actions={actions}>
      {isFirstRun.value && <FirstRun />}
      <Tabs label={t().views.library} tabs={tabs} />
      {current === "market" ? <Market /> : current === "mcp" ? <Servers /> : <Resources key={current} kind={current} />}
    </View>
  );
}
