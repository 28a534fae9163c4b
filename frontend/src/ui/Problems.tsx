import "./Problems.css";
import type { ComponentChildren } from "preact";
import { t } from "../i18n";
import type { Refused } from "../live/api";
import type { Problem } from "../wire/schema";
import type { Tone } from "./Card";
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

export function ProblemBand({ problem, children }: { problem: Problem; children?: ComponentChildren }) {
  const { message, hint } = t().problem(problem);
  return (
    <Band tone={problem.severity === "error" ? "bad" : "warn"}>
      <p>{message}</p>
      <Sentence class="muted" text={hint} />
      <code class="muted">{problem.location}</code>
      {children}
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

export function Band({ tone, children }: { tone: Tone; children: ComponentChildren }) {
  return (
    <div class="band" data-tone={tone}>
      {children}
    </div>
  );
}

export const firstError = (problems: Problem[]) => problems.find(({ severity }) => severity === "error");
