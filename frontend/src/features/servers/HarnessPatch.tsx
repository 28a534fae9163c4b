import { useEffect, useState } from "preact/hooks";
import { t } from "../../i18n";
import { valueWords } from "../../i18n/values";
import type { Refused } from "../../live/api";
import { change } from "../../live/changes";
import { useCall } from "../../live/useCall";
import { Copy } from "../../ui/Copy";
import { Dialog } from "../../ui/Dialog";
import { RefusalBand } from "../../ui/Problems";
import { type Choices, IncomingValues } from "../../ui/Values";
import type { HarnessChange } from "../../wire/schema";

/** Shows exactly what would be written into the harness's own file, to copy or to write. */
export function HarnessPatch({
  request,
  onWritten,
  onClose,
}: {
  request: HarnessChange;
  onWritten(): void;
  onClose(): void;
}) {
  const words = t().servers;
  const { value: patch, error, run } = useCall("harness-servers/preview");
  const [refusal, setRefusal] = useState<Refused>();
  const [values, setValues] = useState<Choices>(request.values ?? {});
  useEffect(() => void run(request), []);
  const write = async () =>
    (await change("harness-servers/write", { ...request, values, fragment: patch?.fragment }, setRefusal)) &&
    onWritten();
  const shownError = refusal ?? error;
  return (
    <Dialog
      title={`${words.changes[request.change]}: ${request.name}`}
      size="form"
      onClose={onClose}
      note={patch?.writable === false ? words.writesForbidden : undefined}
      buttons={patch && <Copy text={`${patch.fragment}\n`} look="plain" />}
      action={{ label: words.write, run: patch?.writable && write }}
    >
      {request.change === "manage" && <p>{words.manageNote}</p>}
      {patch && patch.values.length > 0 && (
        <div class="stack">
          <IncomingValues rows={patch.values} choices={values} onChange={setValues} />
          <p class="muted">{valueWords().note}</p>
        </div>
      )}
      {patch && <p class="muted">{words.patchNote(patch.path)}</p>}
      {patch && <pre>{patch.fragment}</pre>}
      {patch && patch.variables.length > 0 && <p class="muted">{valueWords().standIns(t().list(patch.variables))}</p>}
      {shownError && <RefusalBand error={shownError} />}
    </Dialog>
  );
}
