import "./Progress.css";
import { t } from "../i18n";
import { progressOf } from "../i18n/phrases";
import { change } from "../live/changes";
import type { OperationRow } from "../wire/schema";
import { Button } from "./Button";

/** Shows how far a running operation really is. With no known end, there is no bar. */
export function Progress({ row }: { row: OperationRow }) {
  const { progress } = row;
  return (
    <div class="progress row muted">
      <span class="clipped">{progress ? progressOf(progress) : t().phases.running}</span>
      {progress?.total ? (
        <progress aria-label={t().steps[progress.step]} value={progress.done ?? 0} max={progress.total} />
      ) : (
        <span class="grows" />
      )}
      <Cancel row={row} />
    </div>
  );
}

export function Cancel({ row }: { row: OperationRow }) {
  return (
    <Button look="quiet" onClick={() => change("operations/cancel", { id: row.id })}>
      {t().cancel}
    </Button>
  );
}
