import type { ComponentChildren } from "preact";
import { t } from "../i18n";
import type { Refused } from "../live/api";
import type { Problem } from "../wire/schema";
import { Band } from "./Band";
import { Sentence } from "./Sentence";

export function Problems({ problems }: { problems: Problem[] }) {
  if (problems.length === 0) return null;
  return (
    <div class="stack">
      {problems.map((problem) => (
        <ProblemBand key={problem.location + problem.message} problem={problem} />
      ))}
    </div>
  );
}

interface Props {
  problem: Problem;
  /** Names the field that the band stands beside, which the band then need not name. */
  field?: string;
  actions?: ComponentChildren;
}

export function ProblemBand({ problem, field, actions }: Props) {
  const { message, hint } = t().problem(problem);
  return (
    <Band tone={problem.severity === "error" ? "bad" : "warn"} actions={actions}>
      {/* It comes first, because it is what the sentence calls "it". */}
      {problem.location && problem.location !== field && <code class="muted">{problem.location}</code>}
      <p>{message}</p>
      <Sentence class="muted" text={hint} />
    </Band>
  );
}

export function RefusalBand({ error: { failure }, field }: { error: Refused; field?: string }) {
  if (typeof failure !== "string") return <ProblemBand problem={failure.problem} field={field} />;
  return (
    <Band tone="bad">
      <p>{t()[failure].message}</p>
      <Sentence class="muted" text={t()[failure].hint} />
    </Band>
  );
}

export const firstError = (problems: Problem[]) => problems.find(({ severity }) => severity === "error");
