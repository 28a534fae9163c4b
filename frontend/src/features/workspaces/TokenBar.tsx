import "./TokenBar.css";
import type { ComponentChildren } from "preact";
import { t } from "../../i18n";
import { tokenCost } from "../../i18n/phrases";
import type { Cost } from "../../wire/schema";

const partsOf = (cost: Cost) => Object.keys(cost) as (keyof Cost)[];

export const totalOf = (cost: Cost) => partsOf(cost).reduce((sum, part) => sum + cost[part], 0);

interface Props {
  cost: Cost;
  /** This is the cost with everything on. */
  full?: number;
  /** The bar's whole length stands for this many tokens. */
  scale?: number;
  /** Children go at the end of the first line. */
  children?: ComponentChildren;
}

export function TokenBar({ cost, full = 0, scale = full, children }: Props) {
  const words = t().workspaces;
  const total = totalOf(cost);
  const parts = partsOf(cost).filter((part) => cost[part] > 0);
  return (
    <section class="token-bar stack" aria-label={words.cost}>
      <div class="row">
        <p class="grows">
          <strong>{tokenCost(total) || t().tokens("0")}</strong>{" "}
          <span class="muted">
            {total < full && tokenCost(total) !== tokenCost(full) ? words.downFrom(tokenCost(full)) : words.added}
          </span>
        </p>
        {children}
      </div>
      <div class="token-bar-track">
        {parts.map((part) => (
          <span key={part} data-kind={part} style={{ width: `${(100 * cost[part]) / Math.max(scale, total)}%` }} />
        ))}
      </div>
      <ul class="row muted">
        {parts.map((part) => (
          <li key={part} class="row" data-kind={part}>
            <span class="dot" /> {part === "onDemand" ? t().budget.index : t().tabs[part]} {tokenCost(cost[part])}
          </li>
        ))}
      </ul>
    </section>
  );
}
