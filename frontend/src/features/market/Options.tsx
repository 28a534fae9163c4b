import type { Refused } from "../../live/api";
import { Field } from "../../ui/Field";
import type { Option } from "../../wire/schema";

export type Answers = Record<string, string>;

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
