import { useState } from "preact/hooks";
import { t } from "../../i18n";
import type { Refused } from "../../live/api";
import { closeDialog, navigate } from "../../live/route";
import { Dialog } from "../../ui/Dialog";
import { Field, Fields } from "../../ui/Field";
import { RefusalBand } from "../../ui/Problems";

export interface Question {
  name: string;
  label: string;
  hint?: string;
  rows?: number;
  options?: { value: string; label: string }[];
  initial?: string;
}

interface Props {
  title: string;
  note?: string;
  verb?: string;
  questions: Question[];
  /** Makes the change, and resolves to whether it was made. */
  submit(answers: string[], refused: (error: Refused) => void): Promise<boolean>;
  /** Names the workspace or preset to show afterwards. */
  shows?(answers: string[]): string | undefined;
}

/** Asks for one or two things and makes one change. */
export function ShortForm({ title, note, verb, questions, submit, shows }: Props) {
  const initial = questions.map((question) => question.initial ?? question.options?.[0]?.value ?? "");
  const [answers, setAnswers] = useState(initial);
  const [refusal, setRefusal] = useState<Refused>();
  const trimmed = answers.map((answer) => answer.trim());
  const isBlank = trimmed.every((answer) => !answer);
  const send = async () => (await submit(trimmed, setRefusal)) && navigate({ of: shows?.(trimmed) || undefined });
  return (
    <Dialog
      title={title}
      size="form"
      note={note}
      isDirty={answers.some((answer, at) => answer !== initial[at])}
      onClose={closeDialog}
      status={refusal && !questions.some(({ name }) => refusal.blames(name)) && <RefusalBand error={refusal} />}
      action={{ label: verb ?? t().save, run: !isBlank && send }}
    >
      <Fields onEnter={!isBlank && send}>
        {questions.map(({ initial: _, ...question }, at) => (
          <Field
            key={question.name}
            {...question}
            autofocus={at === 0}
            value={answers[at] ?? ""}
            refusal={refusal}
            onChange={(value) => setAnswers(answers.with(at, value))}
          />
        ))}
      </Fields>
    </Dialog>
  );
}
