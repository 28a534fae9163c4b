/** Keeps what is typed while a dialog is still loading, so that it lands in the dialog's first field. */
import { route } from "../live/route";

let held = "";

route.subscribe(() => {
  held = "";
});

function hold(event: KeyboardEvent): void {
  const { key, target, ctrlKey, metaKey } = event;
  const isDialogLoading = route.value.dialog && !document.querySelector("dialog[open]");
  const isText = (key.length === 1 || key === "Backspace") && !ctrlKey && !metaKey;
  if (!isDialogLoading || !isText || (target as Element).matches("input, select, textarea")) return;
  event.preventDefault();
  event.stopPropagation();
  held = key === "Backspace" ? held.slice(0, -1) : held + key;
}

addEventListener("keydown", hold, { capture: true });

/** Gives what was typed ahead to a dialog that has just taken the focus. */
export function releaseTypeAhead(): void {
  const field = document.activeElement;
  if (held && field instanceof HTMLInputElement && field.type === "text") {
    field.value += held;
    field.dispatchEvent(new Event("input"));
  }
  held = "";
}
