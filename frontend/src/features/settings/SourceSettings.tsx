import { useState } from "preact/hooks";
import { t } from "../../i18n";
import type { Refused } from "../../live/api";
import { change } from "../../live/changes";
import { Button } from "../../ui/Button";
import { Field } from "../../ui/Field";
import type { Settings } from "../../wire/schema";

const HOURS = [0, 1, 6, 24];
const ADDRESSES = ["proxy", "mirrorFrom", "mirrorTo"] as const;

export function SourceSettings({ settings }: { settings: Settings }) {
  const words = t().market;
  const [draft, setDraft] = useState<Partial<Settings>>({});
  const [refusal, setRefusal] = useState<Refused>();
  async function save(): Promise<void> {
    setRefusal(undefined);
    if (await change("settings/set", draft, setRefusal)) setDraft({});
  }
  return (
    <section class="stack">
      <h2>{words.sources}</h2>
      <label class="row">
        <span class="grows">{words.background}</span>
        <select
          value={settings.refreshHours}
          onChange={(event) => change("settings/set", { refreshHours: Number(event.currentTarget.value) })}
        >
          {[...new Set([...HOURS, settings.refreshHours])].map((hours) => (
            <option key={hours} value={hours}>
              {words.every(hours)}
            </option>
          ))}
        </select>
      </label>
      {ADDRESSES.map((name) => (
        <Field
          key={name}
          name={name}
          label={words[name]}
          value={draft[name] ?? settings[name]}
          error={refusal?.blames(name) ? words.notAnAddress : undefined}
          onChange={(value) => setDraft({ ...draft, [name]: value.trim() })}
        />
      ))}
      {Object.keys(draft).length > 0 && (
        <Button look="primary" onClick={save}>
          {t().servers.save}
        </Button>
      )}
    </section>
  );
}
