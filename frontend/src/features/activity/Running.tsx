import { describeOperation } from "../../i18n/phrases";
import { runningOperations } from "../../live/tables";
import { useLasting } from "../../live/useLasting";
import { Progress } from "../../ui/Progress";
import type { OperationRow } from "../../wire/schema";

/** Shows a small card for each operation that is taking a while, whoever started it. */
export function Running() {
  return (
    <>
      {runningOperations.value.map((row) => (
        <RunningCard key={row.id} row={row} />
      ))}
    </>
  );
}

function RunningCard({ row }: { row: OperationRow }) {
  if (!useLasting(row.id)) return null;
  return (
    <div class="toast">
      <p class="clipped">{describeOperation(row)}</p>
      <Progress row={row} />
    </div>
  );
}
