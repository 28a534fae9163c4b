import { closeDialog } from "../live/route";
import { useRead } from "../live/useRead";
import { Copy } from "./Copy";
import { Dialog } from "./Dialog";
import { RefusalBand } from "./Problems";

/** Shows text from the daemon, to read and copy. */
export function TextDialog({ title, note, load }: { title: string; note: string; load(): Promise<{ text: string }> }) {
  const { value, error } = useRead(load, undefined);
  return (
    <Dialog
      title={title}
      size="form"
      note={note}
      onClose={closeDialog}
      buttons={value && <Copy text={value.text} look="primary" />}
    >
      {error ? <RefusalBand error={error} /> : <pre>{value?.text}</pre>}
    </Dialog>
  );
}
