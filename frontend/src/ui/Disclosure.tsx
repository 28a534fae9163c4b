import "./Disclosure.css";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";

interface Props {
  summary: ComponentChildren;
  /** Keeps the row open while something inside needs the user's attention. */
  isForcedOpen?: boolean;
  startsOpen?: boolean;
  children: ComponentChildren;
}

/** Shows a row that expands in place. Its `children` are not rendered, and so load nothing, until it does. */
export function Disclosure({ summary, isForcedOpen, startsOpen = false, children }: Props) {
  const [isChosen, setOpen] = useState(startsOpen);
  const isOpen = isChosen || isForcedOpen;
  return (
    <details class="disclosure" open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary class="row">{summary}</summary>
      {isOpen && <div class="stack">{children}</div>}
    </details>
  );
}
