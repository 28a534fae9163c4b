import { t } from "../i18n";
import { closeDialog } from "../live/route";
import { Dialog } from "./Dialog";

/** Stands in for the detail of a row that an old address names, or that left while it was open. */
export function Gone({ id }: { id: string }) {
  return (
    <Dialog title={id} size="confirm" onClose={closeDialog}>
      <p>{t().gone}</p>
    </Dialog>
  );
}
