/** Shows a workspace's lock file as it would be, and writes it. */
import { useState } from "preact/hooks";
import { t } from "../../i18n";
import { ask } from "../../live/api";
import { outcomeOf } from "../../live/changes";
import { closeDialog } from "../../live/route";
import { Dialog } from "../../ui/Dialog";
import { Problems } from "../../ui/Problems";
import { Sentence } from "../../ui/Sentence";
import { SharePreview, useDraft } from "../../ui/SharePreview";
import type { Problem } from "../../wire/schema";

export function Share({ workspace }: { workspace: string }) {
  const words = t().sharing;
  const [problems, setProblems] = useState<Problem[]>([]);
  const draft = useDraft((choices) => ask("lock/preview", { workspace, ...choices }));
  async function write(): Promise<void> {
    const outcome = await outcomeOf("lock", { workspace, ...draft.approved });
    if (outcome?.problems.length === 0) return closeDialog();
    setProblems(outcome?.problems ?? []);
    draft.reload();
  }
  return (
    <Dialog
      title={words.share}
      size="detail"
      onClose={closeDialog}
      status={problems.length > 0 && <Problems problems={problems} />}
      action={{ label: words.writeLock, run: draft.approved && write }}
    >
      <Sentence text={words.shareNote} />
      <SharePreview draft={draft} />
    </Dialog>
  );
}
