import { Market, MarketActions } from "../features/market/Market";
import { ResourceActions, Resources, resourcesByKind } from "../features/resources/Resources";
import { t } from "../i18n";
import { hrefOf, route, TABS } from "../live/route";
import { tables } from "../live/tables";
import { Tabs } from "../ui/Tabs";
import { View } from "../ui/View";

export function Library() {
  const current = route.value.tab;
  const tabs = TABS.map((tab) => ({
    href: hrefOf({ tab }),
    label: t().tabs[tab],
    count: tab === "market" ? tables.suites.value.size : resourcesByKind.value[tab].length,
    isCurrent: tab === current,
  }));
  return (
    <View title={t().views.library} actions={current === "market" ? <MarketActions /> : <ResourceActions />}>
      <Tabs label={t().views.library} tabs={tabs} />
      {current === "market" ? <Market /> : <Resources key={current} kind={current} />}
    </View>
  );
}
