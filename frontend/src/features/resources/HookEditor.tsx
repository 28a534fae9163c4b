import { useState } from "preact/hooks";
import { t } from "../../i18n";
import { get } from "../../live/api";
import { change } from "../../live/changes";
import { daemon } from "../../live/tables";
import { Checkbox } from "../../ui/Checkbox";
import { Editing } from "../../ui/Editing";
import { Field } from "../../ui/Field";
import { ReadOnce } from "../../ui/ReadOnce";
import type { HookDetail } from "../../wire/schema";
import { HOOK_EVENTS } from "../../wire/tables";

const FIELDS = ["event", "matcher", "command", "timeout"] as const;

export function HookEditor({ id, isCopy }: { id?: string; isCopy: boolean }) {
  return (
    <ReadOnce title={t().edit} load={async () => (id ? get("hook", { id }) : null)}>
      {(hook) => <Form id={isCopy ? undefined : id} hook={hook} />}
    </ReadOnce>
  );
}

function Form({ id, hook }: { id?: string; hook: HookDetail | null }) {
  const words = t().authoring;
  const [initial] = useState({
    event: HOOK_EVENTS.find((each) => each === hook?.event) ?? "PreToolUse",
    matcher: hook?.matcher ?? "",
    command: hook?.command ?? "",
    timeout: String(hook?.timeout ?? ""),
    isAsync: hook?.isAsync ?? false,
  });
  const [draft, setDraft] = useState(initial);
  const isTimeBad = draft.timeout !== "" && !(Number(draft.timeout) > 0);
  const body = { ...draft, timeout: Number(draft.timeout) || null, id, revision: id && hook?.revision };
  return (
    <Editing
      title={id ? t().editOf(initial.event) : t().resources.create.hooks}
      note={words.savesHook(daemon.value?.agentsHome ?? "")}
      isDirty={draft !== initial}
      fields={FIELDS}
      save={draft.command.trim() && !isTimeBad ? (refused) => change("hooks/save", body, refused) : undefined}
      remove={id ? { label: t().delete, run: (refused) => change("documents/delete", { id }, refused) } : undefined}
    >
      {(refusal) => (
        <>
          {FIELDS.map((name) => (
            <Field
              key={name}
              name={name}
              label={words[name]}
              hint={name === "matcher" ? words.matcherHint : undefined}
              value={draft[name]}
              rows={name === "command" ? 5 : undefined}
              options={name === "event" ? HOOK_EVENTS.map((value) => ({ value, label: value })) : undefined}
              error={name === "timeout" && isTimeBad ? words.notSeconds : undefined}
              refusal={refusal}
              onChange={(value) => setDraft({ ...draft, [name]: value })}
            />
          ))}
          <Checkbox
            label={words.isAsync}
            isOn={draft.isAsync}
            onChange={(isAsync) => setDraft({ ...draft, isAsync })}
          />
        </>
      )}
    </Editing>
  );
}
