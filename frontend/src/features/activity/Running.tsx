import { deedOf } from "../../i18n/phrases";
import { tables } from "../../live/tables";
import { Progress, useLasting } from "../../ui/Progress";
import type { OperationRow } from "../../wire/schema";

/** A small card for each operation that is taking a while, whoever started it. */
export function Running() {
  const rows = [...tables.operations.value.values()].filter(({ phase }) => phase === "running");
  return (
    <>
      {rows.map((row) => (
        <RunningCard key={row.id} row={row} />
      ))}
    </>
  );
}

function RunningCard({ row }: { row: OperationRow }) {
  if (!useLasting(row.id)) return null;
  return (
    <div class="toast">
      <p class="clipped">{deedOf(row)}</p>
      <Progress row={row} />
    </div>
  );
}
