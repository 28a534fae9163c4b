import "./Band.css";
import type { ComponentChildren } from "preact";
import type { Tone } from "./Card";

interface Props {
  tone: Tone;
  /** These buttons go at the trailing edge. */
  actions?: ComponentChildren;
  children: ComponentChildren;
}

export function Band({ tone, actions, children }: Props) {
  return (
    <div class="band row" data-tone={tone}>
      <div class="band-text">{children}</div>
      {actions && <div class="row">{actions}</div>}
    </div>
  );
}
