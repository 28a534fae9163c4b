import { t } from "../i18n";
import type { Probe } from "../wire/schema";
import { Band } from "./Band";
import { Details, Explanation } from "./Diagnosis";

export interface Test {
  isBusy: boolean;
  value?: Probe;
  answered(probe: Probe): string;
}

/** Shows how the test of a draft is going, or went. */
export function TestResult({ isBusy, value, answered }: Test) {
  if (!value) return isBusy ? <Band tone="busy">{t().servers.health.connecting}</Band> : null;
  if (!value.diagnosis) return <Band tone="good">{answered(value)}</Band>;
  return (
    <Band tone="bad">
      <Explanation problem={value.diagnosis.problem} />
      <Details diagnosis={value.diagnosis} />
    </Band>
  );
}
