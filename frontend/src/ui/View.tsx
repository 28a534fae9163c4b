import "./View.css";
import type { ComponentChildren } from "preact";

interface Props {
  title: string;
  /** The subtitle goes beside the title. */
  subtitle?: string;
  actions?: ComponentChildren;
  children: ComponentChildren;
}

export function View({ title, subtitle, actions, children }: Props) {
  return (
    <main class="view">
      <div class="view-head row">
        <div class="view-title row">
          <h1 class="clipped">{title}</h1>
          {subtitle && (
            <code class="grows clipped muted" title={subtitle}>
              {subtitle}
            </code>
          )}
        </div>
        <div class="view-actions row">{actions}</div>
      </div>
      {children}
    </main>
  );
}
