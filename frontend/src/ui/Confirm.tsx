import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Checkbox } from "./Checkbox";
import { Dialog } from "./Dialog";

interface Props {
  title: string;
  verb: string;
  /** The button stays disabled until the user has ticked this sentence. */
  acknowledgement?: string;
  /** Marks a step that destroys nothing. */
  isHarmless?: boolean;
  onConfirm(): Promise<boolean>;
  onClose(): void;
  children: ComponentChildren;
}

export function Confirm({ title, verb, acknowledgement, isHarmless, onConfirm, onClose, children }: Props) {
  const [isAcknowledged, setAcknowledged] = useState(!acknowledgement);
  const confirm = async () => (await onConfirm()) && onClose();
  return (
    <Dialog
      title={title}
      size="confirm"
      onClose={onClose}
      action={{ label: verb, look: isHarmless ? "primary" : "danger", run: isAcknowledged && confirm }}
    >
      {children}
      {acknowledgement && <Checkbox label={acknowledgement} isOn={isAcknowledged} onChange={setAcknowledged} />}
    </Dialog>
  );
}
