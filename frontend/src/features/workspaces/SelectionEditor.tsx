import { useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { t } from "../../i18n";
import { contentsOf, tokenCost } from "../../i18n/phrases";
import { change } from "../../live/changes";
import { hrefOf, navigate, route } from "../../live/route";
import { type Target, TargetContext } from "../../live/selection";
import { tables } from "../../live/tables";
import { Button } from "../../ui/Button";
import type { CardProps } from "../../ui/Card";
import { Collection, EVERYTHING } from "../../ui/Collection";
import { Dialog } from "../../ui/Dialog";
import { Gone } from "../../ui/Gone";
import { Problems, RefusalBand } from "../../ui/Problems";
import { Prose } from "../../ui/Prose";
import { cardOf, onDemandFilter } from "../../ui/resources";
import { Segmented } from "../../ui/Segmented";
import { Switch } from "../../ui/Switch";
import { Tabs } from "../../ui/Tabs";
import type { ResourceRow, SuiteRow } from "../../wire/schema";
import { KINDS } from "../../wire/words";
import { Fit } from "./Fit";
import { RowDetail } from "./RowDetail";
import { SwitchAll } from "./SwitchAll";
import { TokenBar, totalOf } from "./TokenBar";
import { isSwitchableHere, rowsOf, useSelection } from "./useSelection";

/** A scope or a preset, in the Library's own tabs, cards and switches. `children` go beside its mode. */
export function SelectionEditor({ target, children }: { target: Target; children?: ComponentChildren }) {
  const words = t().workspaces;
  const { selected, error } = useSelection(target);
  const narrowing = useSignal(EVERYTHING);
  if (!selected) return error ? <RefusalBand error={error} /> : null;
  const { tab, item, dialog } = route.value;
  const part = tab === "market" ? "suites" : tab;
  const rows = rowsOf(selected, part);
  const open = rows.find(({ id }) => id === item);
  const tabs = (["market", ...KINDS] as const).map((each) => ({
    href: hrefOf({ tab: each }),
    label: each === "market" ? words.suites : t().tabs[each],
    count: rowsOf(selected, each === "market" ? "suites" : each).length,
    isCurrent: each === tab,
  }));
  return (
    <TargetContext.Provider value={target}>
      <TokenBar cost={selected.view.tokens} full={selected.view.fullTokens}>
        <Button onClick={() => navigate({ dialog: "fit" })}>{t().budget.fit}</Button>
      </TokenBar>
      {dialog === "fit" && <Fit target={target} total={totalOf(selected.view.tokens)} />}
      <Problems problems={selected.view.problems} />
      <div class="workspace-choices">
        {children}
        <span class="row">
          <span class="muted">{words.newInstalls}</span>
          <Segmented
            label={words.newInstalls}
            options={(["whitelist", "blacklist"] as const).map((value) => ({ value, label: words.modes[value] }))}
            value={selected.view.mode}
            onChange={(mode) => mode !== "default" && change("selection/set-mode", { ...target, mode })}
          />
        </span>
      </div>
      <Tabs label={words.resources} tabs={tabs} />
      <Collection
        key={part}
        kind={part}
        rows={rows}
        narrowing={narrowing}
        searchLabel={words.search}
        filters={[...onDemandFilter(part), { id: "off", label: t().standings.off, test: (row) => !row.enabled }]}
        extra={(matching) => <SwitchAll groups={[[part, matching]]} />}
        card={cardHere}
      />
      {item && !open && <Gone id={item} />}
      {open && (
        <Dialog
          title={open.name}
          size="detail"
          onClose={() => navigate({})}
          control={isSwitchableHere(open) && <Switch row={open} />}
        >
          <RowDetail key={open.id} row={open} off={selected.off} />
        </Dialog>
      )}
    </TargetContext.Provider>
  );
}

export function cardHere(row: ResourceRow | SuiteRow): CardProps {
  if (row.table === "resources") {
    const card = cardOf(row);
    if (row.standing === "on-demand" && !row.onDemand) return { ...card, state: t().budget.everywhere };
    return row.standing === "off" ? { ...card, state: t().workspaces.offEverywhere } : card;
  }
  const state = !tables.suites.value.get(row.id)?.enabled
    ? t().workspaces.offEverywhere
    : !row.enabled && t().standings["left-out"];
  return {
    name: row.name,
    href: hrefOf({ item: row.id }),
    tone: state ? "idle" : "good",
    state: state || t().standings.on,
    description: row.description ? <Prose text={row.description} /> : contentsOf(row.counts),
    origin: row.source,
    cost: tokenCost(row.tokens),
  };
}
