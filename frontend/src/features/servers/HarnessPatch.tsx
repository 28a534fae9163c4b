import { useEffect, useState } from "preact/hooks";
import { t } from "../../i18n";
import type { Refused } from "../../live/api";
import { change } from "../../live/changes";
import { useCall } from "../../live/useCall";
import { Button } from "../../ui/Button";
import { Copy } from "../../ui/Copy";
import { Dialog } from "../../ui/Dialog";
import { RefusalBand } from "../../ui/Problems";
import type { HarnessChange, ResourceRow } from "../../wire/schema";

export function HarnessActions({ row }: { row: ResourceRow }) {
  const [chosen, setChosen] = useState<HarnessChange["change"]>();
  const close = () => setChosen(undefined);
  const changes = row.enabled ? (["disable", "manage"] as const) : (["enable"] as const);
  return (
    <>
      {changes.map((kind) => (
        <Button key={kind} onClick={() => setChosen(kind)}>
          {t().servers.changes[kind]}
        </Button>
      ))}
      {chosen && <HarnessPatch request={{ change: chosen, name: row.name }} onWritten={close} onClose={close} />}
    </>
  );
}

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
  useEffect(() => void run(request), []);
  const write = async () =>
    (await change("harness-servers/write", { ...request, fragment: patch?.fragment }, setRefusal)) && onWritten();
  const complaint = refusal ?? error;
  return (
    <Dialog
      title={`${words.changes[request.change]}: ${request.name}`}
      size="form"
      onClose={onClose}
      note={patch?.writable === false ? words.writesForbidden : undefined}
      buttons={(close) => (
        <>
          {patch && <Copy text={`${patch.fragment}\n`} />}
          <Button onClick={close}>{t().cancel}</Button>
          <Button look="primary" disabled={!patch?.writable} onClick={write}>
            {words.write}
          </Button>
        </>
      )}
    >
      {request.change === "manage" && <p>{words.manageNote}</p>}
      {patch && <p class="muted">{words.patchNote(patch.path)}</p>}
      {patch && <pre>{patch.fragment}</pre>}
      {complaint && <RefusalBand error={complaint} />}
    </Dialog>
  );
}
