import "./Toasts.css";
import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { t } from "../i18n";
import { effectOf } from "../i18n/effects";
import { describeOperation } from "../i18n/phrases";
import { Refused } from "../live/api";
import { dismiss, type Notice, notices } from "../live/notices";
import { reading } from "../live/waiting";
import { CloseButton } from "./Button";
import { RefusalBand } from "./Problems";
import { Undo } from "./Undo";

const SUCCESS_MS = 8000;

/** Shows the notices. `children` are other cards for the same corner. */
export function Toasts({ children }: { children?: ComponentChildren }) {
  return (
    <div class="toasts stack" role="status">
      {children}
      {reading.stage.value !== "quiet" && (
        <div class="toast row">
          <span class="spinner" />
          {t().waiting.loading}
        </div>
      )}
      {notices.value.map((notice) => (
        <Toast key={notice} notice={notice} />
      ))}
    </div>
  );
}

function Toast({ notice }: { notice: Notice }) {
  const [isHeld, setHeld] = useState(false);
  useEffect(() => {
    if (notice instanceof Refused || isHeld) return;
    const timer = setTimeout(() => dismiss(notice), SUCCESS_MS);
    return () => clearTimeout(timer);
  }, [isHeld]);
  const [hold, release] = [() => setHeld(true), () => setHeld(false)];
  return (
    <div class="toast row" onPointerEnter={hold} onPointerLeave={release} onFocusIn={hold} onFocusOut={release}>
      <NoticeText notice={notice} />
      <CloseButton label={t().dismiss} onClick={() => dismiss(notice)} />
    </div>
  );
}

function NoticeText({ notice }: { notice: Notice }) {
  if (notice === "reread") return <p class="grows">{t().reread}</p>;
  if (notice instanceof Refused)
    return (
      <div class="grows">
        <RefusalBand error={notice} />
      </div>
    );
  const { operation } = notice;
  if (!operation) return <p class="grows">{t().effects.unchanged}</p>;
  return (
    <>
      <div class="grows">
        <p class="toast-operation">
          <strong>{t().phases[operation.phase]}</strong> · {describeOperation(operation)}
        </p>
        <p class="muted">{effectOf(notice)}</p>
      </div>
      {operation.undoable && <Undo row={operation} />}
    </>
  );
}
