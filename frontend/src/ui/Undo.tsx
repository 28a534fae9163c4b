import { t } from "../i18n";
import { change } from "../live/changes";
import type { OperationRow } from "../wire/schema";
import { Button } from "./Button";

export function Undo({ row }: { row: OperationRow }) {
  return (
    <Button look="quiet" onClick={() => change("undo", { id: row.id })}>
      {t().undo}
    </Button>
  );
}
