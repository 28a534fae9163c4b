import { useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { t } from "../../i18n";
import { change } from "../../live/changes";
import { closeDialog, hrefOf, navigate, route, TABS } from "../../live/route";
import { type Target, TargetContext } from "../../live/selection";
import { Button } from "../../ui/Button";
import { Collection, EVERYTHING } from "../../ui/Collection";
import { Dialog } from "../../ui/Dialog";
import { Empty } from "../../ui/Empty";
import { Gone } from "../../ui/Gone";
import { Problems, RefusalBand } from "../../ui/Problems";
import { onDemandFilter } from "../../ui/resources";
import { Segmented } from "../../ui/Segmented";
import { Switch } from "../../ui/Switch";
import { Tabs } from "../../ui/Tabs";
import { cardHere } from "./cardHere";
import { Fit } from "./Fit";
import { RowDetail } from "./RowDetail";
import { SwitchAll } from "./SwitchAll";
import { TokenBar, totalOf } from "./TokenBar";
import { isSwitchableHere, rowsOf, useSelection } from "./useSelection";

/** Edits a scope or a preset in the Library's own tabs, cards and switches. `children` go beside its mode. */
export function SelectionEditor({ target, children }: { target: Target; children?: ComponentChildren }) {
  const words = t().workspaces;
  const { selected, error } = useSelection(target);
  const narrowing = useSignal(EVERYTHING);
  if (!selected) return error ? <RefusalBand error={error} /> : null;
  const { tab, item, dialog } = route.value;
  const part = tab === "market" ? "suites" : tab;
  const rows = rowsOf(selected, part);
  const open = rows.find(({ id }) => id === item);
  const tabs = TABS.map((each) => ({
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
            options={words.modes}
            // With no scope file, nothing is left out.
            value={selected.view.mode === "default" ? "blacklist" : selected.view.mode}
            onChange={(mode) => change("selection/set-mode", { ...target, mode })}
          />
        </span>
      </div>
      <Tabs label={words.resources} tabs={tabs} />
      <Collection
        key={part}
        kind={part}
        rows={rows}
        narrowing={narrowing}
        searchLabel={t().search}
        filters={[...onDemandFilter(part), { id: "off", label: t().statuses.off, test: (row) => !row.enabled }]}
        extra={(matching) => <SwitchAll groups={[[part, matching]]} />}
        card={cardHere}
        empty={
          <Empty title={words.nothing} hint={words.nothingHint}>
            <a href={hrefOf({ view: "library" })}>{words.openLibrary}</a>
          </Empty>
        }
      />
      {item && !open && <Gone id={item} />}
      {open && (
        <Dialog
          title={open.name}
          size="detail"
          onClose={closeDialog}
          control={isSwitchableHere(open) && <Switch row={open} />}
        >
          <RowDetail key={open.id} row={open} off={selected.off} />
        </Dialog>
      )}
    </TargetContext.Provider>
  );
}
