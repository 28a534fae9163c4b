import { useState } from "preact/hooks";
import { t } from "../../i18n";
import { get } from "../../live/api";
import { change } from "../../live/changes";
import { useRead } from "../../live/useRead";
import { Button } from "../../ui/Button";
import { Confirm } from "../../ui/Confirm";
import { Dialog } from "../../ui/Dialog";
import { Field } from "../../ui/Field";
import type { DaemonRow, Forget } from "../../wire/schema";

const SECRET_NAME = /^[A-Za-z_]\w*$/;

/** Lists the secrets and the sign-ins, and adds, replaces and removes them. */
export function Secrets({ status }: { status: DaemonRow }) {
  const words = t().settings.secrets;
  const version = JSON.stringify([status.secrets, status.signIns, status.scans]);
  const { value: stored } = useRead(() => get("credentials", undefined), version);
  const [leaving, setLeaving] = useState<{ title: string; verb: string; request: Forget }>();
  const [editing, setEditing] = useState<string>();
  const uses = (usedBy: string[], givenFor?: string | null) =>
    [usedBy.length > 0 ? words.usedBy(t().list(usedBy)) : words.unused, givenFor && words.onlyFor(givenFor)]
      .filter(Boolean)
      .join(" · ");
  const row = (name: string, note: string) => (
    <div class="grows clipped" title={note}>
      <code>{name}</code>
      <div class="muted clipped">{note}</div>
    </div>
  );
  return (
    <section class="stack" aria-label={words.title}>
      <div class="row">
        <h2 class="grows">{words.title}</h2>
        <Button onClick={() => setEditing("")}>{words.add}</Button>
      </div>
      <p class="muted">{status.keyPlace ? words.places[status.keyPlace] : words.none}</p>
      {stored?.secrets.map(({ name, usedBy, givenFor }) => (
        <div key={name} class="row">
          {row(name, uses(usedBy, givenFor))}
          <Button look="quiet" onClick={() => setEditing(name)}>
            {words.replace}
          </Button>
          <Button
            look="quiet"
            onClick={() =>
              setLeaving({ title: words.removeTitle(name), verb: t().market.remove, request: { secrets: [name] } })
            }
          >
            {t().market.remove}
          </Button>
        </div>
      ))}
      {stored?.signIns.map(({ id, address, usedBy }) => (
        <div key={id} class="row">
          {row(address, uses(usedBy))}
          <Button
            look="quiet"
            onClick={() =>
              setLeaving({ title: words.signOutTitle(address), verb: words.signOut, request: { signIns: [id] } })
            }
          >
            {words.signOut}
          </Button>
        </div>
      ))}
      {editing !== undefined && (
        <SecretForm existing={editing} taken={status.secrets} onClose={() => setEditing(undefined)} />
      )}
      {leaving && (
        <Confirm
          title={leaving.title}
          verb={leaving.verb}
          onConfirm={() => change("credentials/forget", leaving.request)}
          onClose={() => setLeaving(undefined)}
        >
          <p>{words.forGood}</p>
        </Confirm>
      )}
    </section>
  );
}

function SecretForm({ existing, taken, onClose }: { existing: string; taken: string[]; onClose(): void }) {
  const words = t().settings.secrets;
  const [typed, setTyped] = useState(existing);
  const [value, setValue] = useState("");
  const name = typed.trim();
  const error =
    existing || !name
      ? undefined
      : taken.includes(name)
        ? words.taken
        : SECRET_NAME.test(name)
          ? undefined
          : words.badName;
  const store = async () => (await change("secrets/set", { name, value: value.trim() })) && onClose();
  return (
    <Dialog
      title={existing ? words.replaceTitle(existing) : words.add}
      size="confirm"
      onClose={onClose}
      action={{ label: t().save, run: Boolean(name && value.trim() && !error) && store }}
    >
      {!existing && (
        <Field name="name" label={t().name} hint={words.nameHint} value={typed} error={error} onChange={setTyped} />
      )}
      <Field name="value" label={words.value} hint={words.valueHint} isSecret value={value} onChange={setValue} />
    </Dialog>
  );
}
