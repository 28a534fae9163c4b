import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { t } from "../../i18n";
import type { Refused } from "../../live/api";
import { announce, change } from "../../live/changes";
import { closeDialog } from "../../live/route";
import { tables } from "../../live/tables";
import { useSlowOperation } from "../../live/useLasting";
import { Dialog } from "../../ui/Dialog";
import { Field, Fields } from "../../ui/Field";
import { RefusalBand } from "../../ui/Problems";
import { Progress } from "../../ui/Progress";

const FIELDS = ["location", "id", "branch", "sha256"] as const;

/** Adds or edits a source. `given` is the id of a source to edit, or else a location to start from. */
export function AddSource({ given = "" }: { given?: string }) {
  const words = t().market;
  const edited = tables.sources.value.get(given);
  const initial = {
    location: edited?.location ?? given,
    id: edited?.id ?? "",
    branch: edited?.branch ?? "",
    sha256: edited?.sha256 ?? "",
  };
  const [draft, setDraft] = useState(initial);
  const fields = FIELDS.filter((name) => !edited || name !== "id");
  const [refusal, setRefusal] = useState<Refused>();
  const [isSent, setSent] = useState(false);
  const ticket = useMemo(() => Math.random().toString(36).slice(2), []);
  const running = useSlowOperation((row) => row.ticket === ticket);
  // The fetch goes on when the dialog is closed. Its end is then told in a toast, and closes nothing.
  const isOpen = useRef(true);
  useEffect(
    () => () => {
      isOpen.current = false;
    },
    [],
  );

  const canSend = !isSent && draft.location.trim() !== "";

  async function submit(): Promise<void> {
    setSent(true);
    setRefusal(undefined);
    const body = {
      location: draft.location,
      branch: draft.branch.trim() || null,
      sha256: draft.sha256.trim() || null,
      ticket,
    };
    const refused = (error: Refused) => (isOpen.current ? setRefusal(error) : announce(error));
    const isAdded = await (edited
      ? change("sources/edit", { ...body, id: edited.id }, refused)
      : change("sources/add", { ...body, id: draft.id.trim() || null }, refused));
    setSent(false);
    if (isAdded && isOpen.current) closeDialog();
  }

  const isUnplaced = refusal && !refusal.blames(...fields);
  return (
    <Dialog
      title={edited ? words.editSource(edited.id) : words.addSource}
      size="form"
      isDirty={!isSent && FIELDS.some((name) => draft[name] !== initial[name])}
      onClose={closeDialog}
      note={words.addNote}
      status={running ? <Progress row={running} /> : isUnplaced && <RefusalBand error={refusal} />}
      cancelLabel={running && words.inBackground}
      action={{ label: edited ? t().save : words.add, run: canSend && submit }}
    >
      <Fields onEnter={canSend && submit}>
        {fields.map((name) => (
          <Field
            key={name}
            name={name}
            label={words[name]}
            hint={words[`${name}Hint`]}
            value={draft[name]}
            autofocus={name === "location"}
            refusal={refusal}
            onChange={(value) => setDraft((earlier) => ({ ...earlier, [name]: value }))}
          />
        ))}
      </Fields>
    </Dialog>
  );
}
