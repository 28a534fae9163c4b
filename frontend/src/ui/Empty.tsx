import "./Empty.css";
import type { ComponentChildren } from "preact";
import { t } from "../i18n";
import { hrefOf } from "../live/route";

/** `children` is the next step. */
export function Empty({ title, hint, children }: { title: string; hint?: string; children?: ComponentChildren }) {
  return (
    <div class="empty stack">
      <h2>{title}</h2>
      {hint && <p class="muted">{hint}</p>}
      {children}
    </div>
  );
}

export function ImportLink() {
  return <a href={hrefOf({ dialog: "import" })}>{t().moving.import}</a>;
}
