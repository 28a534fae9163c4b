import "./Progress.css";
import { useEffect, useState } from "preact/hooks";
import { t } from "../i18n";
import { change } from "../live/changes";
import { FEEDBACK_MS } from "../live/waiting";
import type { OperationRow, Progress as Steps } from "../wire/schema";
import { Button } from "./Button";

/** Where a running operation really is. With no known end, there is no bar. */
export function Progress({ row }: { row: OperationRow }) {
  const { progress } = row;
  return (
    <div class="progress row muted">
      <span class="clipped">{progress ? wordsFor(progress) : t().phases.running}</span>
      {progress?.total ? <progress value={progress.done ?? 0} max={progress.total} /> : <span class="grows" />}
      <Button look="quiet" onClick={() => change("operations/cancel", { id: row.id })}>
        {t().cancel}
      </Button>
    </div>
  );
}

export function wordsFor({ step, done, total }: Steps): string {
  const isBytes = step === "downloading" || step === "unpacking";
  const amounts = [done, total].flatMap((amount) =>
    amount === null ? [] : isBytes ? (amount / 1e6).toFixed(1) : amount,
  );
  return `${t().steps[step]} ${amounts.join(" / ")}${isBytes ? " MB" : ""}`.trim();
}

/** Whether `key` has stayed the same, and set, for long enough to be worth showing. */
export function useLasting(key: string | undefined): boolean {
  const [lasted, setLasted] = useState<string>();
  useEffect(() => {
    const timer = setTimeout(() => setLasted(key), FEEDBACK_MS);
    return () => clearTimeout(timer);
  }, [key]);
  return key !== undefined && lasted === key;
}
