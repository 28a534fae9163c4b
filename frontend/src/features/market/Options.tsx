import type { Refused } from "../../live/api";
import { Field } from "../../ui/Field";
import { type Choice, type Choices, Chooser } from "../../ui/Values";
import type { Option } from "../../wire/schema";

/** Holds what the user has typed, and which answers go to the secret store, as a request takes them. */
export interface Answers {
  options: Record<string, string>;
  values: Choices;
}

export const NO_ANSWERS: Answers = { options: {}, values: {} };

interface Props {
  options: Option[];
  answers: Answers;
  refusal?: Refused;
  onChange(answers: Answers): void;
}

export function Options({ options, answers, refusal, onChange }: Props) {
  return (
    <>
      {options.map((option) => {
        const { key, title, description, type, sensitive, moved, required, value, default: fallback } = option;
        const isProposed = moved || (option.looksSecret && !sensitive && value === null);
        const choice: Choice | undefined = answers.values[key] ?? (isProposed ? "secret" : undefined);
        const answer = (typed: Answers["options"], chosen?: Choice) =>
          onChange({
            options: { ...answers.options, ...typed },
            values: chosen ? { ...answers.values, [key]: chosen } : answers.values,
          });
        return (
          <div key={key} class="stack">
            <Field
              name={key}
              label={required && !fallback ? `${title} *` : title}
              hint={description}
              isSecret={choice ? choice === "secret" : sensitive}
              value={answers.options[key] ?? (sensitive ? "" : (value ?? ""))}
              placeholder={(sensitive && value) || fallback}
              options={
                type === "boolean" ? ["", "true", "false"].map((each) => ({ value: each, label: each })) : undefined
              }
              refusal={refusal}
              onChange={(typed) => answer({ [key]: typed }, choice)}
            />
            {(moved || (!sensitive && type !== "boolean")) && (
              <div class="row">
                <Chooser name={key} choice={choice} onChoose={(chosen) => answer({}, chosen)} />
              </div>
            )}
          </div>
        );
      })}
    </>
  );
}
