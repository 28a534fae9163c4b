import { t } from "../../i18n";
import { get } from "../../live/api";
import { useCall } from "../../live/useCall";
import { useRead } from "../../live/useRead";
import { Button } from "../../ui/Button";
import { Facts } from "../../ui/Facts";
import { HealthBand } from "../../ui/HealthBand";
import { RefusalBand } from "../../ui/Problems";
import type { ResourceRow } from "../../wire/schema";

export function LanguageReport({ row }: { row: ResourceRow }) {
  const words = t().authoring;
  const { value } = useRead(() => get("lsp-server", { id: row.id }), row);
  const restart = useCall("lsp-servers/restart");
  const health = row.service?.health;
  const verb = health === "connected" ? words.restart : health === "failed" ? t().servers.retry : t().servers.probe;
  const extensions = value?.extensions.map((each) => (value.lost[each] ? words.lostTo(each, value.lost[each]) : each));
  return (
    <>
      <HealthBand
        row={row}
        problem={value?.diagnosis?.problem}
        diagnosis={value?.diagnosis}
        actions={
          <Button disabled={row.standing !== "on" || restart.isBusy} onClick={() => restart.run({ id: row.id })}>
            {verb}
          </Button>
        }
      >
        {restart.error && <RefusalBand error={restart.error} />}
      </HealthBand>
      <Facts
        facts={[
          [words.extensions, t().list(extensions ?? [])],
          [words.runsIn, t().list(value?.roots ?? [])],
        ]}
      />
    </>
  );
}
