import "./Switch.css";
import { t } from "../i18n";
import { change } from "../live/changes";
import { useTarget } from "../live/selection";
import type { ResourceRow, SuiteRow } from "../wire/schema";
import type { Kind } from "../wire/words";

/** Shows only what the daemon has saved, so it never has to be taken back. `only` is one kind in a suite. */
export function Switch({ row, only }: { row: ResourceRow | SuiteRow; only?: Kind }) {
  const kind = row.table === "suites" ? "suites" : row.kind;
  const isOn = only && row.table === "suites" ? !row.kindsOff.includes(only) : row.enabled;
  const target = useTarget();
  return (
    <>
      {row.table === "resources" && row.deferrable && <OnDemand row={row} />}
      <Toggle
        label={t().switchOf(only ? t().tabs[only] : row.name)}
        isOn={isOn}
        onClick={() => change("set-enabled", { ...target, kind, names: [row.id], only, enabled: !isOn })}
      />
    </>
  );
}

export function Toggle({ label, isOn, onClick }: { label: string; isOn: boolean; onClick(): void }) {
  return <button type="button" role="switch" class="switch" aria-checked={isOn} aria-label={label} onClick={onClick} />;
}

function OnDemand({ row: { id, name, kind, enabled, onDemand } }: { row: ResourceRow }) {
  const about = { ...useTarget(), names: [id] };
  const isChosen = enabled && onDemand;
  return (
    <button
      type="button"
      class="on-demand"
      aria-pressed={isChosen}
      aria-label={t().budget.onDemandOf(name)}
      title={t().budget.onDemandNote}
      onClick={() =>
        isChosen ? change("set-enabled", { ...about, kind, enabled: true }) : change("set-on-demand", about)
      }
    >
      {t().budget.onDemand}
    </button>
  );
}
