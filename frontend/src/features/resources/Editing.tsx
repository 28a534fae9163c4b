import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { t } from "../../i18n";
import type { Refused } from "../../live/api";
import { navigate } from "../../live/route";
import { Button } from "../../ui/Button";
import { Dialog } from "../../ui/Dialog";
import { RefusalBand } from "../../ui/Problems";

type Attempt = (refused: (error: Refused) => void) => Promise<boolean>;

interface Props {
  title: string;
  note: string;
  isDirty: boolean;
  /** Absent while the draft cannot be saved. */
  save?: Attempt;
  remove?: { label: string; run: Attempt };
  /** The fields that show a refusal beside themselves. */
  fields: readonly string[];
  control?: ComponentChildren;
  status?: ComponentChildren;
  /** One more button, before Save. */
  extra?: ComponentChildren;
  children(refusal: Refused | undefined): ComponentChildren;
}

/** The frame of every editor here. A refusal keeps the draft. */
export function Editing({ title, note, isDirty, save, remove, fields, control, status, extra, children }: Props) {
  const [refusal, setRefusal] = useState<Refused>();
  const attempt = async (run?: Attempt) => (await run?.(setRefusal)) && navigate({});
  const isUnplaced = refusal && !fields.some((name) => refusal.blames(name));
  return (
    <Dialog
      title={title}
      size="editor"
      note={note}
      isDirty={isDirty}
      control={control}
      status={isUnplaced ? <RefusalBand error={refusal} /> : status}
      onClose={() => navigate({})}
      buttons={(close) => (
        <>
          {remove && (
            <Button look="danger" onClick={() => attempt(remove.run)}>
              {remove.label}
            </Button>
          )}
          <Button onClick={close}>{t().cancel}</Button>
          {extra}
          <Button look="primary" disabled={!save} onClick={() => attempt(save)}>
            {t().servers.save}
          </Button>
        </>
      )}
    >
      {children(refusal)}
    </Dialog>
  );
}
