import "./HealthBand.css";
import type { ComponentChildren } from "preact";
import { t } from "../i18n";
import { useSlowOperation } from "../live/useLasting";
import type { Diagnosis, Problem, ResourceRow } from "../wire/schema";
import { Details, Explanation } from "./Diagnosis";
import { healthOf } from "./health";
import { Progress } from "./Progress";

interface Props {
  row: ResourceRow;
  tag?: string;
  /** Says how the latest action ended. */
  ending?: string;
  problem?: Problem;
  diagnosis?: Diagnosis | null;
  actions: ComponentChildren;
  children: ComponentChildren;
}

/** Shows an MCP or LSP server's health at the top of its detail. */
export function HealthBand({ row, tag, ending, problem, diagnosis, actions, children }: Props) {
  const { tone, state, facts } = healthOf(row);
  const running = useSlowOperation(({ action, subjects }) => action === "probe" && subjects[0] === row.name);
  return (
    <section class="health-band stack" data-tone={tone} aria-label={t().resources.state}>
      <div class="row">
        <span class="dot" />
        <strong>{state}</strong>
        {tag && <span class="tag">{tag}</span>}
        <span class="grows muted">{[...facts, ending].filter(Boolean).join(" · ")}</span>
        {actions}
      </div>
      {running && <Progress row={running} />}
      {problem && <Explanation problem={problem} />}
      {children}
      {row.description && <code class="muted">{row.description}</code>}
      {problem && diagnosis && <Details diagnosis={diagnosis} />}
    </section>
  );
}
