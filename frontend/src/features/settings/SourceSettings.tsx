import { useState } from "preact/hooks";
import { t } from "../../i18n";
import type { Refused } from "../../live/api";
import { change } from "../../live/changes";
import { Band } from "../../ui/Band";
import { Button } from "../../ui/Button";
import { RefusalBand } from "../../ui/Problems";
import type { Settings } from "../../wire/schema";
import { Amount, Setting } from "./Setting";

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
      <Amount name="refreshHours" usual={HOURS} say={words.every} />
      {ADDRESSES.map((name) => (
        <Setting key={name} name={name}>
          <input
            type="text"
            autocomplete="off"
            spellcheck={false}
            aria-label={t().settings.names[name]}
            aria-invalid={refusal?.blames(name)}
            value={draft[name] ?? settings[name]}
            onInput={(event) => setDraft({ ...draft, [name]: event.currentTarget.value.trim() })}
          />
        </Setting>
      ))}
      {refusal &&
        (refusal.is("bad-request") ? <Band tone="bad">{words.notAnAddress}</Band> : <RefusalBand error={refusal} />)}
      {Object.keys(draft).length > 0 && (
        <Button look="primary" onClick={save}>
          {t().save}
        </Button>
      )}
    </section>
  );
}
