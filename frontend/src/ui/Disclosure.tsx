import "./Disclosure.css";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";

/** A row that expands in place. Its `children` are not rendered, and so load nothing, until it does. */
export function Disclosure({ summary, children }: { summary: ComponentChildren; children: ComponentChildren }) {
  const [isOpen, setOpen] = useState(false);
  return (
    <details class="disclosure" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary class="row">{summary}</summary>
      {isOpen && <div class="stack">{children}</div>}
    </details>
  );
}
