import "./Dialog.css";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { t } from "../i18n";
import { holdRoute } from "../live/route";
import { Button, CloseButton, type Look } from "./Button";
import { Modal } from "./Modal";
import { Toasts } from "./Toasts";

interface Props {
  title: string;
  size: "confirm" | "form" | "detail" | "editor";
  /** Marks unsaved edits, so that closing asks first. */
  isDirty?: boolean;
  onClose(): void;
  /** The control goes beside the title. */
  control?: ComponentChildren;
  /** The status goes just above the buttons, where it stays in view however the body is scrolled. */
  status?: ComponentChildren;
  /** The note goes beside the buttons, and says what they will do. */
  note?: string;
  buttons?: ComponentChildren;
  /** The dialog's main action comes last, after a Cancel button, and is disabled while it has no `run`. */
  action?: { label: string; look?: Look; run: false | undefined | (() => unknown) };
  cancelLabel?: string;
  children?: ComponentChildren;
}

export function Dialog(props: Props) {
  const { title, size, isDirty, onClose, control, status, note, buttons, action, cancelLabel, children } = props;
  const [isAsking, setAsking] = useState(false);
  const close = () => (isDirty ? setAsking(true) : onClose());
  useLayoutEffect(() => (isDirty ? holdRoute(() => setAsking(true)) : undefined), [isDirty]);
  // A long text may have no control in it, and the keyboard must still be able to scroll it.
  const bodyTabIndex = size === "detail" || size === "form" ? 0 : undefined;
  return (
    <>
      <Modal class={`dialog dialog-${size}`} label={title} onDismiss={close}>
        {(isTop) => (
          <>
            <header class="row">
              {/* The focus starts on the title, where a stray key press switches nothing. */}
              <h2 class="grows clipped" tabIndex={-1}>
                {title}
              </h2>
              {control}
              <CloseButton label={t().close} onClick={close} />
            </header>
            {children && (
              <div class="dialog-body" tabIndex={bodyTabIndex}>
                {children}
              </div>
            )}
            {status && (
              <div class="dialog-status stack" aria-live="polite">
                {status}
              </div>
            )}
            {(buttons || action) && (
              <footer class="row">
                <span class="grows muted">{note}</span>
                {buttons}
                {action && (
                  <>
                    <Button onClick={close}>{cancelLabel ?? t().cancel}</Button>
                    <Button look={action.look ?? "primary"} disabled={!action.run} onClick={action.run || undefined}>
                      {action.label}
                    </Button>
                  </>
                )}
              </footer>
            )}
            {/* Outside the top dialog, their Undo could not be reached. */}
            {isTop && <Toasts />}
          </>
        )}
      </Modal>
      {isAsking && (
        <Dialog
          title={t().discardTitle}
          size="confirm"
          onClose={() => setAsking(false)}
          cancelLabel={t().keepEditing}
          action={{ label: t().discard, look: "danger", run: onClose }}
        />
      )}
    </>
  );
}
