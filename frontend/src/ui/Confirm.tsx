import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { t } from "../i18n";
import { Button } from "./Button";
import { Dialog } from "./Dialog";

interface Props {
  title: string;
  verb: string;
  /** If given, the button stays disabled until the user has ticked this sentence. */
  acknowledgement?: string;
  /** For a step that destroys nothing. */
  isHarmless?: boolean;
  onConfirm(): Promise<boolean>;
  onClose(): void;
  children: ComponentChildren;
}

export function Confirm({ title, verb, acknowledgement, isHarmless, onConfirm, onClose, children }: Props) {
  const [isAcknowledged, setAcknowledged] = useState(!acknowledgement);
  return (
    <Dialog
      title={title}
      size="confirm"
      onClose={onClose}
      buttons={(close) => (
        <>
          <Button onClick={close}>{t().cancel}</Button>
          <Button
            look={isHarmless ? "primary" : "danger"}
            disabled={!isAcknowledged}
            onClick={async () => (await onConfirm()) && onClose()}
          >
            {verb}
          </Button>
        </>
      )}
    >
      {children}
      {acknowledgement && (
        <label class="row">
          <input
            type="checkbox"
            checked={isAcknowledged}
            onChange={(event) => setAcknowledged(event.currentTarget.checked)}
          />
          {acknowledgement}
        </label>
      )}
    </Dialog>
  );
}
