import { t } from "../../i18n";
import { get } from "../../live/api";
import { daemon, tables } from "../../live/tables";
import { useRead } from "../../live/useRead";
import { Band } from "../../ui/Band";
import { Field } from "../../ui/Field";
import type { Route } from "../../wire/schema";

/** Shows three linked lists from the harness. A value that it no longer offers stays, with a warning. */
export function RouteFields({ route, onChange }: { route: Route; onChange(route: Route): void }) {
  const words = t().authoring;
  const { value: models = [] } = useRead(() => get("models", undefined), daemon.value?.selections);
  const ofProvider = models.filter(({ provider }) => !route.provider || provider === route.provider);
  const chosen = ofProvider.find(({ id }) => id === route.model);
  const field = (name: keyof Route, offered: string[], change: (value: string) => Route) => (
    <Field
      name={name}
      label={words[name]}
      value={route[name]}
      options={[...new Set(["", ...offered, route[name]])].map((value) => ({ value, label: value || words.parents }))}
      onChange={(value) => onChange(change(value))}
    />
  );
  const providerOf = (model: string) => ofProvider.find(({ id }) => id === model)?.provider ?? route.provider;
  return (
    <>
      <div class="field-row">
        {field(
          "provider",
          models.map(({ provider }) => provider),
          (provider) => ({ provider, model: "", effort: "" }),
        )}
        {field(
          "model",
          ofProvider.map(({ id }) => id),
          (model) => ({ provider: providerOf(model), model, effort: "" }),
        )}
        {field("effort", chosen?.efforts ?? [], (effort) => ({ ...route, effort }))}
      </div>
      {tables.harnesses.value.size === 0 && <p class="muted">{words.noModels}</p>}
      {route.model && !chosen && models.length > 0 && <Band tone="warn">{words.fallsBack(route.model)}</Band>}
    </>
  );
}
