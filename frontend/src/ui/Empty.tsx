import "./Empty.css";
import type { ComponentChildren } from "preact";

/** Says that there is nothing to show. `children` is the next step. */
export function Empty({ title, hint, children }: { title: string; hint?: string; children?: ComponentChildren }) {
  return (
    <div class="empty stack">
      <h2>{title}</h2>
      {hint && <p class="muted">{hint}</p>}
      {children}
    </div>
  );
}
