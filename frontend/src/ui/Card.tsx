import "./Card.css";
import type { ComponentChildren } from "preact";

export type Tone = "good" | "warn" | "bad" | "idle" | "busy";

export interface CardProps {
  name: string;
  /** The card links to its detail at this address. */
  href: string;
  tag?: string;
  tone: Tone;
  /** Says in words what the colour means. */
  state: string;
  description: ComponentChildren;
  origin: string;
  cost?: string;
  /** The control is always in view, at the end of the identity line. */
  control?: ComponentChildren;
  /** The actions are in view on hover and focus. */
  actions?: ComponentChildren;
}

export function Card({ name, href, tag, tone, state, description, origin, cost, control, actions }: CardProps) {
  return (
    <article class="card" data-tone={tone} aria-label={name}>
      <div class="card-name row">
        <a class="clipped" href={href} title={name}>
          {name}
        </a>
        {tag && <span class="tag">{tag}</span>}
      </div>
      <div class="card-controls row">
        <span class="card-actions row">{actions}</span>
        {control}
      </div>
      <div class="card-description">{description}</div>
      <div class="card-foot row">
        <span class="card-origin clipped">{origin}</span>
        <span class="card-state clipped">{cost ? `${state} · ${cost}` : state}</span>
      </div>
    </article>
  );
}
