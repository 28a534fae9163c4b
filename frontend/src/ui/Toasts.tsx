import "./Toasts.css";
import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { t } from "../i18n";
import { deedOf, IN_A_PLACE } from "../i18n/phrases";
import { Refused } from "../live/api";
import { dismiss, type Notice, notices } from "../live/notices";
import { reading } from "../live/waiting";
import type { OperationRow, Outcome } from "../wire/schema";
import { CloseButton } from "./Button";
import { RefusalBand } from "./Problems";
import { Undo } from "./Undo";

const SUCCESS_MS = 8000;
const FOR_NEW_SESSIONS: OperationRow["action"][] = [...IN_A_PLACE, "set-rule", "clear-rule"];
const UNSEEN_BY_SESSIONS: OperationRow["action"][] = [
  "add-source",
  "edit-source",
  "fetch-suite",
  "add-workspace",
  "create-preset",
  "rename-preset",
  "delete-preset",
  "lock",
  "repair",
];

/** `children` are other cards for the same corner. */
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
      <div class="grows">{notice instanceof Refused ? <RefusalBand error={notice} /> : <Success {...notice} />}</div>
      {!(notice instanceof Refused) && notice.operation?.undoable && <Undo row={notice.operation} />}
      <CloseButton label={t().dismiss} onClick={() => dismiss(notice)} />
    </div>
  );
}

function Success({ operation, effect }: Outcome) {
  if (!operation) return <p>{t().effects.unchanged}</p>;
  const { linkEffect, sourceEffect } = t();
  const special: Partial<Record<OperationRow["action"], string>> = {
    link: linkEffect,
    unlink: linkEffect,
    ...Object.fromEntries(FOR_NEW_SESSIONS.map((action) => [action, t().workspaces.forNewSessions])),
    ...Object.fromEntries(UNSEEN_BY_SESSIONS.map((action) => [action, ""])),
    "refresh-source": sourceEffect,
    ...(effect !== "active" && { "patch-harness": t().notLoadedEffect, "manage-server": t().notLoadedEffect }),
  };
  return (
    <>
      <p class="toast-deed">
        <strong>{t().phases[operation.phase]}</strong> · {deedOf(operation)}
      </p>
      <p class="muted">{special[operation.action] ?? t().effects[effect]}</p>
    </>
  );
}
