import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { t } from "../i18n";
import type { Refused } from "../live/api";
import { closeDialog } from "../live/route";
import { Button } from "./Button";
import { Dialog } from "./Dialog";
import { RefusalBand } from "./Problems";
import { type Test, TestResult } from "./TestResult";

type Attempt = (refused: (error: Refused) => void) => Promise<boolean>;

interface Props {
  title: string;
  note?: string;
  isDirty: boolean;
  /** Saves the draft, and is absent while the draft cannot be saved. */
  save?: Attempt;
  saveLabel?: string;
  remove?: { label: string; run: Attempt };
  /** These fields show a refusal beside themselves. */
  fields: readonly string[];
  control?: ComponentChildren;
  status?: ComponentChildren;
  /** Tries the draft before it is saved, and says how that went. */
  test?: Test & { error?: Refused; run?(): Promise<unknown> };
  /** This button goes before Cancel. */
  extra?: ComponentChildren;
  children(refusal: Refused | undefined): ComponentChildren;
}

/** Frames every editor. A refusal keeps the draft. */
export function Editing(props: Props) {
  const { title, note, isDirty, save, saveLabel, remove, fields, control, status, test, extra, children } = props;
  const [refused, setRefused] = useState<Refused>();
  // A step may have to ask the daemon something before its own request.
  const explain = (error: Refused) => void setRefused(error);
  const attempt = async (run?: Attempt) => (await run?.(setRefused).catch(explain)) && closeDialog();
  const refusal = refused ?? test?.error;
  const isUnplaced = refusal && !refusal.blames(...fields);
  function runTest(): void {
    setRefused(undefined);
    test?.run?.().catch(explain);
  }
  return (
    <Dialog
      title={title}
      size="editor"
      note={note}
      isDirty={isDirty}
      control={control}
      status={
        <>
          {isUnplaced && <RefusalBand error={refusal} />}
          {status}
          {test && <TestResult {...test} />}
        </>
      }
      onClose={closeDialog}
      buttons={
        <>
          {remove && (
            <Button look="danger" onClick={() => attempt(remove.run)}>
              {remove.label}
            </Button>
          )}
          {extra}
          {test && (
            <Button disabled={!test.run || test.isBusy} onClick={runTest}>
              {t().test}
            </Button>
          )}
        </>
      }
      action={{ label: saveLabel ?? t().save, run: save && (() => attempt(save)) }}
    >
      {children(refusal)}
    </Dialog>
  );
}
