import { useState } from "preact/hooks";
import { t } from "../../i18n";
import { get } from "../../live/api";
import { change } from "../../live/changes";
import { closeDialog } from "../../live/route";
import { tables } from "../../live/tables";
import { Button } from "../../ui/Button";
import { Dialog } from "../../ui/Dialog";
import { ReadOnce } from "../../ui/ReadOnce";
import type { PersonaDetail, Route } from "../../wire/schema";
import { RouteFields } from "./RouteFields";

/** Chooses a persona's model without changing its file. */
export function RouteEditor({ id }: { id: string }) {
  return (
    <ReadOnce title={t().authoring.chooseModel} load={() => get("persona", { id })}>
      {(persona) => <Form id={id} persona={persona} />}
    </ReadOnce>
  );
}

function Form({ id, persona: { terms, overridden } }: { id: string; persona: PersonaDetail }) {
  const words = t().authoring;
  const [draft, setDraft] = useState(terms.route);
  const isDirty = draft !== terms.route;
  const save = async (route: Route | null) => (await change("personas/set-route", { id, route })) && closeDialog();
  return (
    <Dialog
      title={words.modelOf(tables.resources.value.get(id)?.name ?? id)}
      size="form"
      note={words.overrideNote}
      isDirty={isDirty}
      onClose={closeDialog}
      buttons={overridden && <Button onClick={() => save(null)}>{words.dropOverride}</Button>}
      action={{ label: t().save, run: isDirty && (() => save(draft)) }}
    >
      <RouteFields route={draft} onChange={setDraft} />
    </Dialog>
  );
}
