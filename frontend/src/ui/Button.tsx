import "./Button.css";
import type { ComponentProps } from "preact";

export type Look = "plain" | "primary" | "danger" | "quiet";

export function Button({ look = "plain", ...rest }: ComponentProps<"button"> & { look?: Look }) {
  return <button type="button" class="button" data-look={look} {...rest} />;
}

export function CloseButton({ label, onClick }: { label: string; onClick(): void }) {
  return (
    <button type="button" class="close-button" aria-label={label} onClick={onClick}>
      ×
    </button>
  );
}
