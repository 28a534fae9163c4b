/** The short forms of the Workspaces view. Each asks for one or two things and makes one change. */

import { useState } from "preact/hooks";
import { t } from "../../i18n";
import type { Refused } from "../../live/api";
import { change } from "../../live/changes";
import { closeDialog, navigate } from "../../live/route";
import { Button } from "../../ui/Button";
import { Dialog } from "../../ui/Dialog";
import { Field } from "../../ui/Field";
import { RefusalBand } from "../../ui/Problems";
import type { CreatePreset, WorkspaceView } from "../../wire/schema";

interface Question {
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
  questions: Question[];
  /** Resolves to whether it was done. */
  submit(answers: string[], refused: (error: Refused) => void): Promise<boolean>;
  /** What to show afterwards. */
  shows?(answers: string[]): string | undefined;
}

export function ShortForm({ title, note, questions, submit, shows }: Props) {
  const initial = questions.map((question) => question.initial ?? question.options?.[0]?.value ?? "");
  const [answers, setAnswers] = useState(initial);
  const [refusal, setRefusal] = useState<Refused>();
  const trimmed = answers.map((answer) => answer.trim());
  const isBlank = trimmed.every((answer) => !answer);
  const send = async () =>
    !isBlank && (await submit(trimmed, setRefusal)) && navigate({ of: shows?.(trimmed) || undefined });
  return (
    <Dialog
      title={title}
      size="form"
      note={note}
      isDirty={answers.some((answer, at) => answer !== initial[at])}
      onClose={closeDialog}
      status={refusal && !questions.some(({ name }) => refusal.blames(name)) && <RefusalBand error={refusal} />}
      buttons={(close) => (
        <>
          <Button onClick={close}>{t().cancel}</Button>
          <Button look="primary" disabled={isBlank} onClick={send}>
            {t().save}
          </Button>
        </>
      )}
    >
      <form
        class="fields"
        onSubmit={(event) => {
          event.preventDefault();
          void send();
        }}
      >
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
      </form>
    </Dialog>
  );
}

export function AddFolder() {
  const words = t().workspaces;
  return (
    <ShortForm
      title={words.addFolder}
      questions={[{ name: "workspace", label: t().market.folder, hint: words.folderHint }]}
      submit={([workspace = ""], refused) => change("workspaces/add", { workspace }, refused)}
      shows={([path]) => path}
    />
  );
}

/** With no `from`, it may also be pasted. */
export function NewPreset({ title, from }: { title?: string; from?: CreatePreset }) {
  const words = t().workspaces;
  const text = { name: "text", label: words.pasted, hint: words.pastedHint, rows: 6 };
  return (
    <ShortForm
      title={title ?? words.newPreset}
      questions={[{ name: "name", label: t().name }, ...(from ? [] : [text])]}
      submit={([name, pasted], refused) =>
        change("presets/create", { ...from, name: name || null, text: pasted || null }, refused)
      }
      shows={([name]) => name}
    />
  );
}

export function workspaceQuestion(workspaces: WorkspaceView[]): Question {
  const options = workspaces
    .filter(({ gone }) => !gone)
    .map(({ path, title }) => ({ value: path, label: `${title} · ${path}` }));
  return { name: "workspace", label: t().workspaces.workspace, options };
}
