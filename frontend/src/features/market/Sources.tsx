import "./Sources.css";
import { useState } from "preact/hooks";
import { t } from "../../i18n";
import { shortRevision } from "../../i18n/phrases";
import { change } from "../../live/changes";
import { closeDialog, navigate } from "../../live/route";
import { tables } from "../../live/tables";
import { useSlowOperation } from "../../live/useLasting";
import { Button } from "../../ui/Button";
import { Confirm } from "../../ui/Confirm";
import { Dialog } from "../../ui/Dialog";
import { Problems } from "../../ui/Problems";
import { Progress } from "../../ui/Progress";
import { useLeftovers } from "../../ui/useLeftovers";
import type { SourceRow } from "../../wire/schema";

export function Sources() {
  const [leaving, setLeaving] = useState<string>();
  const sources = [...tables.sources.value.values()];
  return (
    <>
      <Dialog title={t().market.sources} size="form" onClose={closeDialog}>
        {sources.map((row) => (
          <Source key={row.id} row={row} onRemove={() => setLeaving(row.id)} />
        ))}
        {sources.length === 0 && <p class="muted">{t().market.empty}</p>}
      </Dialog>
      {leaving && <RemoveSource id={leaving} onClose={() => setLeaving(undefined)} />}
    </>
  );
}

function Source({ row, onRemove }: { row: SourceRow; onRemove(): void }) {
  const words = t().market;
  const running = useSlowOperation(({ action, subjects }) => action === "refresh-source" && subjects[0] === row.id);
  const facts = [words.suites(row.suites), row.branch, shortRevision(row.revision) ?? words.readLive];
  return (
    <section class="source" aria-label={row.id}>
      <div class="row">
        <h3 class="row">
          <span class="clipped">{row.id}</span> <span class="tag">{words.kinds[row.kind]}</span>
        </h3>
        <div class="row">
          <Button onClick={() => change("sources/refresh", { id: row.id })}>{t().refresh}</Button>
          <Button onClick={() => navigate({ dialog: "add", item: row.id })}>{t().edit}</Button>
          <Button look="danger" onClick={onRemove}>
            {words.remove}
          </Button>
        </div>
      </div>
      <code>{row.location}</code>
      {running ? <Progress row={running} /> : <p class="muted">{facts.filter(Boolean).join(" · ")}</p>}
      <Problems problems={row.problems} />
    </section>
  );
}

function RemoveSource({ id, onClose }: { id: string; onClose(): void }) {
  const words = t().market;
  const installed = [...tables.suites.value.values()].filter((row) => row.installed && row.source === id);
  const leftovers = useLeftovers("source", id);
  return (
    <Confirm
      title={words.removeTitle(id)}
      verb={words.remove}
      acknowledgement={installed.length > 0 ? words.acknowledge : undefined}
      onConfirm={async () => (await change("sources/remove", { id })) && leftovers.forget()}
      onClose={onClose}
    >
      {installed.length > 0 && (
        <p>
          {words.removeUninstalls} <strong>{t().list(installed.map(({ name }) => name))}</strong>
        </p>
      )}
      <p class="muted">{words.removeNote}</p>
      {leftovers.offer}
    </Confirm>
  );
}
