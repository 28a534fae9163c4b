import "./TokenBar.css";
import { t } from "../../i18n";
import { tokenCost } from "../../i18n/phrases";
import type { SelectionView } from "../../wire/schema";
import { KINDS } from "../../wire/words";

export const totalOf = ({ tokens }: SelectionView) => KINDS.reduce((sum, kind) => sum + tokens[kind], 0);

export function TokenBar({ view }: { view: SelectionView }) {
  const words = t().workspaces;
  const total = totalOf(view);
  const kinds = KINDS.filter((kind) => view.tokens[kind] > 0);
  return (
    <section class="token-bar stack" aria-label={words.cost}>
      <p>
        <strong>{tokenCost(total) || t().tokens("0")}</strong>{" "}
        <span class="muted">{total < view.fullTokens ? words.downFrom(tokenCost(view.fullTokens)) : words.added}</span>
      </p>
      <div class="token-bar-track">
        {kinds.map((kind) => (
          <span key={kind} data-kind={kind} style={{ width: `${(100 * view.tokens[kind]) / view.fullTokens}%` }} />
        ))}
      </div>
      <ul class="row muted">
        {kinds.map((kind) => (
          <li key={kind} class="row" data-kind={kind}>
            <span class="dot" /> {t().tabs[kind]} {tokenCost(view.tokens[kind])}
          </li>
        ))}
      </ul>
    </section>
  );
}
