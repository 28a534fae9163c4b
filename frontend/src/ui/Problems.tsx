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

export function ProblemBand({ problem, actions }: { problem: Problem; actions?: ComponentChildren }) {
  const { message, hint } = t().problem(problem);
  return (
    <Band tone={problem.severity === "error" ? "bad" : "warn"} actions={actions}>
      <p>{message}</p>
      <Sentence class="muted" text={hint} />
      <code class="muted">{problem.location}</code>
    </Band>
  );
}

export function RefusalBand({ error: { failure } }: { error: Refused }) {
  if (typeof failure !== "string") return <ProblemBand problem={failure.problem} />;
  return (
    <Band tone="bad">
      <p>{t()[failure].message}</p>
      <Sentence class="muted" text={t()[failure].hint} />
    </Band>
  );
}

export const firstError = (problems: Problem[]) => problems.find(({ severity }) => severity === "error");
