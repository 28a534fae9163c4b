import { t } from "../../i18n";
import { Segmented } from "../../ui/Segmented";
import type { Settings } from "../../wire/schema";
import { Amount, Flag, Setting, set } from "./Setting";

const LIMITS_MS = [0, 5000, 10_000, 30_000, 120_000];

export function ServerSettings({ settings }: { settings: Settings }) {
  const words = t().servers;
  return (
    <section class="stack">
      <h2>{t().tabs.mcp}</h2>
      <Setting name="mcpBackend">
        <Segmented
          label={t().settings.names.mcpBackend}
          options={words.backends}
          value={settings.mcpBackend}
          onChange={(mcpBackend) => set({ mcpBackend })}
        />
      </Setting>
      <p class="muted">{words.backendNote}</p>
      <Flag name="probeTool" />
      <Flag name="profileWrites" />
      <Amount name="loadTimeoutMs" usual={[0, 3000, 10_000, 30_000]} say={(ms) => words.seconds(ms / 1000)} />
      {(["probeTimeoutMs", "trialTimeoutMs"] as const).map((name) => (
        <Amount key={name} name={name} usual={LIMITS_MS} say={(ms) => t().settings.limit(ms / 1000)} />
      ))}
      <Amount name="trialCharacters" usual={[10_000, 60_000, 500_000]} say={t().settings.characters} />
    </section>
  );
}
