/** Draws a row of Settings for each sort of value. A setting that is not at its default offers to go back to it. */

import type { ComponentChildren } from "preact";
import { t } from "../../i18n";
import { change } from "../../live/changes";
import { daemon } from "../../live/tables";
import { Button } from "../../ui/Button";
import { Toggle } from "../../ui/Switch";
import type { SetSettings, Settings } from "../../wire/schema";

type Named<Value> = { [Name in keyof Settings]: Settings[Name] extends Value ? Name : never }[keyof Settings];

export const set = (settings: SetSettings) => change("settings/set", settings);

export function Row({ label, reset, children }: { label: string; reset?: () => unknown; children: ComponentChildren }) {
  return (
    <div class="setting row">
      <span class="grows">{label}</span>
      {reset && (
        <Button look="quiet" aria-label={t().settings.useDefaultOf(label)} onClick={reset}>
          {t().settings.useDefault}
        </Button>
      )}
      {children}
    </div>
  );
}

export function Setting({ name, children }: { name: keyof Settings; children: ComponentChildren }) {
  const isChanged = daemon.value?.changedSettings.includes(name);
  return (
    <Row label={t().settings.names[name]} reset={isChanged ? () => set({ [name]: null }) : undefined}>
      {children}
    </Row>
  );
}

export function Flag({ name }: { name: Named<boolean> }) {
  const isOn = daemon.value?.settings[name] ?? false;
  return (
    <Setting name={name}>
      <Toggle label={t().settings.names[name]} isOn={isOn} onClick={() => set({ [name]: !isOn })} />
    </Setting>
  );
}

export function Amount({ name, usual, say }: { name: Named<number>; usual: number[]; say(value: number): string }) {
  const value = daemon.value?.settings[name] ?? 0;
  return (
    <Setting name={name}>
      <select
        aria-label={t().settings.names[name]}
        value={value}
        onChange={(event) => set({ [name]: Number(event.currentTarget.value) })}
      >
        {[...new Set([...usual, value])].map((each) => (
          <option key={each} value={each}>
            {say(each)}
          </option>
        ))}
      </select>
    </Setting>
  );
}
