import { signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { releaseTypeAhead } from "./typeAhead";

/** Lists the open modals, bottom first. All but the last are inert, and so is the page. */
export const modals = signal<HTMLDialogElement[]>([]);

interface Props {
  class: string;
  label: string;
  /** Handles Escape and a click on the backdrop. Without it, neither does anything. */
  onDismiss?(): void;
  children(isTop: boolean): ComponentChildren;
}

/** Opens the browser's own modal for as long as it is rendered. The modal takes the focus and gives it back. */
export function Modal({ class: className, label, onDismiss, children }: Props) {
  const element = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = element.current;
    if (!dialog) return;
    const opener = document.activeElement as HTMLElement | null;
    dialog.showModal();
    releaseTypeAhead();
    modals.value = [...modals.value, dialog];
    return () => {
      dialog.close();
      // The browser cannot give the focus back while a modal above this one, closing with it, is still open.
      queueMicrotask(() => document.activeElement === document.body && opener?.focus());
      modals.value = modals.value.filter((other) => other !== dialog);
    };
  }, []);

  // Escape is taken here, because the browser would close a dialog on a second press whatever we answered.
  function onKeyDown(event: KeyboardEvent): void {
    if (event.key !== "Escape" || event.defaultPrevented || event.isComposing) return;
    event.preventDefault();
    onDismiss?.();
  }

  const isTop = modals.value.at(-1) === element.current;
  useLayoutEffect(() => {
    if (isTop) document.addEventListener("keydown", onKeyDown);
    return () => document.removeEventListener("keydown", onKeyDown);
  });

  return (
    <dialog
      ref={element}
      class={className}
      aria-label={label}
      onCancel={(event) => event.preventDefault()}
      onMouseDown={(event) => event.target === element.current && onDismiss?.()}
    >
      {children(isTop)}
    </dialog>
  );
}
