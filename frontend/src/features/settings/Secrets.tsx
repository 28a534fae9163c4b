import { useState } from "preact/hooks";
import { t } from "../../i18n";
import { change } from "../../live/changes";
import { Button } from "../../ui/Button";
import { Confirm } from "../../ui/Confirm";

export function Secrets({ names }: { names: string[] }) {
  const words = t().servers;
  const [leaving, setLeaving] = useState<string>();
  return (
    <section class="stack">
      <h2>{words.secrets}</h2>
      {names.length === 0 && <p class="muted">{words.noSecrets}</p>}
      {names.map((name) => (
        <div key={name} class="row">
          <code class="grows clipped">{name}</code>
          <Button look="quiet" onClick={() => setLeaving(name)}>
            {t().market.remove}
          </Button>
        </div>
      ))}
      {leaving && (
        <Confirm
          title={words.removeSecretTitle(leaving)}
          verb={t().market.remove}
          onConfirm={() => change("secrets/remove", { id: leaving })}
          onClose={() => setLeaving(undefined)}
        >
          <p>{words.removeSecretNote}</p>
        </Confirm>
      )}
    </section>
  );
}
