/** Makes this machine match a workspace's lock file. */

import { useEffect } from "preact/hooks";
import { t } from "../../i18n";
import { ask } from "../../live/api";
import { change } from "../../live/changes";
import { closeDialog, navigate } from "../../live/route";
import { daemon } from "../../live/tables";
import { useCall } from "../../live/useCall";
import { useRead } from "../../live/useRead";
import { Band } from "../../ui/Band";
import { Button } from "../../ui/Button";
import { Dialog } from "../../ui/Dialog";
import { Facts } from "../../ui/Facts";
import { Paged } from "../../ui/Paged";
import { RefusalBand } from "../../ui/Problems";
import { Review } from "../../ui/Review";
import { Listed } from "./Listed";
import { useLoadoutVersion } from "./useSelection";

interface Props {
  workspace: string;
}

export function DriftBand({ workspace }: Props) {
  const words = t().sharing;
  const { value, error } = useRead(
    () => ask("sync/check", { workspace }),
    useLoadoutVersion(daemon.value?.secrets.join()),
  );
  if (error)
    return typeof error.failure === "string" || error.is("no-such-folder") ? null : <RefusalBand error={error} />;
  if (!value) return null;
  if (value.differences.length === 0) {
    return value.missingSecrets.length > 0 ? (
      <Band tone="warn">{words.missingSecrets(t().list(value.missingSecrets))}</Band>
    ) : null;
  }
  return (
    <Band
      tone="warn"
      actions={
        <Button look="primary" onClick={() => navigate({ dialog: "sync" })}>
          {words.reviewSync}
        </Button>
      }
    >
      {words.drifted(value.differences.length)}
    </Band>
  );
}

/** Reviews and runs a sync. The review is read once: what was on show is approved, or the sync is refused. */
export function Sync({ workspace }: Props) {
  const words = t().sharing;
  const { value, error, isBusy, run } = useCall("sync/review");
  useEffect(() => void run({ workspace }), []);
  const sync = async () => (await change("sync", { workspace, fingerprint: value?.fingerprint })) && closeDialog();
  const missing = value?.drift.missingSecrets ?? [];
  return (
    <Dialog
      title={words.reviewSync}
      size="detail"
      note={words.syncNote}
      onClose={closeDialog}
      action={{ label: words.sync, run: value && sync }}
    >
      {isBusy && <Band tone="busy">{words.fetching}</Band>}
      {error && <RefusalBand error={error} />}
      <Facts facts={[[t().market.sources, t().list(value?.sources ?? [])]]} />
      <Paged rows={value?.drift.differences ?? []}>
        {({ kind, name, status }) => (
          <Listed key={kind + name} name={name} kind={kind} note={words.differences[status]} />
        )}
      </Paged>
      {value && <Review review={value.review} />}
      {missing.length > 0 && <Band tone="warn">{words.missingSecrets(t().list(missing))}</Band>}
    </Dialog>
  );
}
