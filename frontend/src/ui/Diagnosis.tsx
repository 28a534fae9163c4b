import { t } from "../i18n";
import type { Diagnosis, Problem } from "../wire/schema";
import { Copy } from "./Copy";
import { Disclosure } from "./Disclosure";
import { Sentence } from "./Sentence";

export const asksForSecret = (problem?: Problem | null) =>
  problem?.code === "missing-secret" || problem?.code === "secret-elsewhere";

export function Explanation({ problem }: { problem: Problem }) {
  const { message, hint } = t().problem(problem);
  // For these the next step is the control right beside the sentence.
  const hasControl = asksForSecret(problem) || problem.code === "sign-in-needed";
  return (
    <div>
      <p>{message}</p>
      {!hasControl && <Sentence class="muted" text={hint} />}
    </div>
  );
}

export function Details({ diagnosis }: { diagnosis: Diagnosis }) {
  if (!diagnosis.details) return null;
  return (
    <Disclosure summary={t().servers.details}>
      <pre>{diagnosis.details}</pre>
      <div>
        <Copy text={`${diagnosis.problem.message}\n${diagnosis.details}`} />
      </div>
    </Disclosure>
  );
}
