/** Writes a workspace's lock file. */
import { useState } from "preact/hooks";
import { t } from "../../i18n";
import { outcomeOf } from "../../live/changes";
import { closeDialog } from "../../live/route";
import { Dialog } from "../../ui/Dialog";
import { Problems } from "../../ui/Problems";
import { Sentence } from "../../ui/Sentence";
import type { Problem } from "../../wire/schema";

export function Share({ workspace }: { workspace: string }) {
  const words = t().sharing;
  const [problems, setProblems] = useState<Problem[]>([]);
  async function write(): Promise<void> {
    const outcome = await outcomeOf("lock", { workspace });
    if (outcome?.problems.length === 0) closeDialog();
    else setProblems(outcome?.problems ?? []);
  }
  return (
    <Dialog title={words.share} size="form" onClose={closeDialog} action={{ label: words.writeLock, run: write }}>
      <Sentence text={words.shareNote} />
      <Problems problems={problems} />
    </Dialog>
  );
}
