import "./BulkBar.css";
import { t } from "../i18n";
import { change } from "../live/changes";
import { useTarget } from "../live/selection";
import type { SetEnabled } from "../wire/schema";
import { Button } from "./Button";

interface Props {
  kind: SetEnabled["kind"];
  /** Lists the switchable rows on show, so that a selected row that a search hides is not switched unseen. */
  offered: string[];
  /** Lists the offered rows that can be on demand. */
  deferrable: string[];
  selected: ReadonlySet<string>;
  onSelect(ids: ReadonlySet<string>): void;
}

export function BulkBar({ kind, offered, deferrable, selected, onSelect }: Props) {
  const target = useTarget();
  const names = offered.filter((id) => selected.has(id));
  const clear = () => onSelect(new Set());
  const switchTo = async (enabled: boolean) =>
    (await change("set-enabled", { ...target, kind, names, enabled })) && clear();
  const deferred = deferrable.filter((id) => selected.has(id));
  const defer = async () =>
    (await change("set-on-demand", { ...target, names: deferred, kind: kind === "suites" ? kind : null })) && clear();
  return (
    <div class="bulk-bar row">
      <strong>{t().selected(names.length)}</strong>
      <Button look="quiet" onClick={() => onSelect(new Set(offered))}>
        {t().selectAll(offered.length)}
      </Button>
      <Button look="quiet" onClick={clear}>
        {t().clear}
      </Button>
      <div class="bulk-actions row">
        <Button disabled={names.length === 0} onClick={() => switchTo(true)}>
          {t().switchOn}
        </Button>
        {deferrable.length > 0 && (
          <Button disabled={deferred.length === 0} onClick={defer}>
            {t().budget.onDemand}
          </Button>
        )}
        <Button disabled={names.length === 0} onClick={() => switchTo(false)}>
          {t().switchOff}
        </Button>
      </div>
    </div>
  );
}
