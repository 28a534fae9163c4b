import { t } from "../../i18n";
import { change } from "../../live/changes";
import { Segmented } from "../../ui/Segmented";
import type { SetSettings, Settings } from "../../wire/schema";

const WAITS_MS = [0, 3000, 10_000, 30_000];

const set = (settings: SetSettings) => change("settings/set", settings);

export function ServerSettings({ settings }: { settings: Settings }) {
  const words = t().servers;
  const waits = [...new Set([...WAITS_MS, settings.loadTimeoutMs])];
  return (
    <section class="stack">
      <h2>{t().tabs.mcp}</h2>
      <div class="row">
        <span class="grows">{words.backend}</span>
        <Segmented
          label={words.backend}
          options={(["daemon", "harness"] as const).map((value) => ({ value, label: words.backends[value] }))}
          value={settings.mcpBackend}
          onChange={(mcpBackend) => set({ mcpBackend })}
        />
      </div>
      <p class="muted">{words.backendNote}</p>
      {(["probeTool", "profileWrites"] as const).map((name) => (
        <label key={name} class="row">
          <span class="grows">{words[name]}</span>
          <input
            type="checkbox"
            checked={settings[name]}
            onClick={(event) => {
              event.preventDefault();
              void set({ [name]: !settings[name] });
            }}
          />
        </label>
      ))}
      <label class="row">
        <span class="grows">{words.loadTimeout}</span>
        <select
          value={settings.loadTimeoutMs}
          onChange={(event) => set({ loadTimeoutMs: Number(event.currentTarget.value) })}
        >
          {waits.map((wait) => (
            <option key={wait} value={wait}>
              {words.seconds(wait / 1000)}
            </option>
          ))}
        </select>
      </label>
    </section>
  );
}
