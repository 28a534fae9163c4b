import { t } from "../../i18n";
import type { Refused } from "../../live/api";
import { Facts } from "../../ui/Facts";
import { Field } from "../../ui/Field";
import { Band, Problems } from "../../ui/Problems";
import type { Review as Findings, Option } from "../../wire/schema";

export type Answers = Record<string, string>;

/** What a suite would run, reach and be given, and what looks wrong with it. */
export function Review({ review: { runs, hosts, secrets, findings } }: { review: Findings }) {
  const words = t().market;
  const lines = (texts: string[]) =>
    texts.length > 0 &&
    [...new Set(texts)].map((text) => (
      <p key={text}>
        <code>{text}</code>
      </p>
    ));
  return (
    <section class="stack" aria-label={words.review} hidden={runs.length + hosts.length + findings.length === 0}>
      <Problems problems={findings} />
      {runs.length + hosts.length > 0 && (
        <Band tone="warn">
          <p>{words.runsNote}</p>
          <Facts
            facts={[
              [words.runs, lines(runs.map(({ name, command }) => `${name}: ${command}`))],
              [words.reaches, lines(hosts)],
              [words.isGiven, lines(secrets.map(({ name, goesTo }) => `${name} → ${goesTo}`))],
            ]}
          />
        </Band>
      )}
    </section>
  );
}

interface Props {
  options: Option[];
  answers: Answers;
  refusal?: Refused;
  onChange(answers: Answers): void;
}

export function Options({ options, answers, refusal, onChange }: Props) {
  return (
    <>
      {options.map(({ key, title, description, type, sensitive, required, value, default: fallback }) => (
        <Field
          key={key}
          name={key}
          label={required && !fallback ? `${title} *` : title}
          hint={description}
          isSecret={sensitive}
          value={answers[key] ?? (sensitive ? "" : (value ?? ""))}
          placeholder={(sensitive && value) || fallback}
          options={type === "boolean" ? ["", "true", "false"].map((each) => ({ value: each, label: each })) : undefined}
          refusal={refusal}
          onChange={(answer) => onChange({ ...answers, [key]: answer })}
        />
      ))}
    </>
  );
}
