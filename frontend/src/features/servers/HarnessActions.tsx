import { useState } from "preact/hooks";
import { t } from "../../i18n";
import { Button } from "../../ui/Button";
import type { HarnessChange, ResourceRow } from "../../wire/schema";
import { HarnessPatch } from "./HarnessPatch";

export function HarnessActions({ row }: { row: ResourceRow }) {
  const [chosen, setChosen] = useState<HarnessChange["change"]>();
  const close = () => setChosen(undefined);
  const changes = row.enabled ? (["disable", "manage"] as const) : (["enable"] as const);
  return (
    <>
      {changes.map((kind) => (
        <Button key={kind} onClick={() => setChosen(kind)}>
          {t().servers.changes[kind]}
        </Button>
      ))}
      {chosen && <HarnessPatch request={{ change: chosen, name: row.name }} onWritten={close} onClose={close} />}
    </>
  );
}
