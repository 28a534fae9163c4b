import { t } from "../../i18n";
import { get } from "../../live/api";
import { useCall } from "../../live/useCall";
import { useRead } from "../../live/useRead";
import { Button } from "../../ui/Button";
import { Facts } from "../../ui/Facts";
import { healthOf } from "../../ui/health";
import { RefusalBand } from "../../ui/Problems";
import { Details, Explanation } from "../../ui/Status";
import type { ResourceRow } from "../../wire/schema";

export function LanguageReport({ row }: { row: ResourceRow }) {
  const words = t().authoring;
  const { value } = useRead(() => get("lsp-server", { id: row.id }), row);
  const restart = useCall("lsp-servers/restart");
  const { tone, state, facts } = healthOf(row);
  const extensions = value?.extensions.map((each) => (value.lost[each] ? words.lostTo(each, value.lost[each]) : each));
  return (
    <>
      <section class="status-band stack" data-tone={tone} aria-label={t().resources.state}>
        <div class="row">
          <span class="dot" /> <strong>{state}</strong> <span class="grows muted">{facts.join(" · ")}</span>
          <Button disabled={row.standing !== "on" || restart.isBusy} onClick={() => restart.run({ id: row.id })}>
            {words.restart}
          </Button>
        </div>
        {value?.diagnosis && <Explanation problem={value.diagnosis.problem} />}
        {restart.error && <RefusalBand error={restart.error} />}
        <code class="muted">{row.description}</code>
        {value?.diagnosis && <Details diagnosis={value.diagnosis} />}
      </section>
      <Facts
        facts={[
          [words.extensions, t().list(extensions ?? [])],
          [words.runsIn, t().list(value?.roots ?? [])],
        ]}
      />
    </>
  );
}
