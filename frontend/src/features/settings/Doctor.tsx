import { useMemo, useState } from "preact/hooks";
import { t } from "../../i18n";
import { ask } from "../../live/api";
import { change } from "../../live/changes";
import { daemon, tables } from "../../live/tables";
import { useRead } from "../../live/useRead";
import { Button } from "../../ui/Button";
import { Copy } from "../../ui/Copy";
import { Disclosure } from "../../ui/Disclosure";
import { firstError, Problems, RefusalBand } from "../../ui/Problems";

export function Doctor() {
  const words = t().sharing;
  const [round, setRound] = useState(0);
  const version = useMemo(() => ({}), [round, daemon.value?.scans, tables.operations.value, tables.harnesses.value]);
  const { value, error } = useRead(() => ask("doctor", {}), version);
  return (
    <section class="stack" aria-label={words.doctor}>
      <div class="row">
        <h2 class="grows">{words.doctor}</h2>
        {value && <Copy text={value.report} label={words.copyReport} />}
        <Button onClick={() => setRound(round + 1)}>{words.check}</Button>
      </div>
      {error && <RefusalBand error={error} />}
      <div>
        {value?.checks.map(({ topic, found, problems }) => {
          const tone = firstError(problems) ? "bad" : problems.length > 0 ? "warn" : "good";
          const summary = (
            <>
              <span class="dot" data-tone={tone} /> <span>{words.topics[topic]}</span>
              <span class="grows muted clipped">{found}</span> <span class="muted">{words.verdicts[tone]}</span>
            </>
          );
          return tone === "good" ? (
            <p key={topic} class="plain-row row">
              {summary}
            </p>
          ) : (
            <Disclosure key={topic} summary={summary} startsOpen={tone === "bad"}>
              <Problems problems={problems} />
              {topic === "patches" && value.repairable && (
                <div class="row">
                  <Button look="primary" onClick={() => change("doctor/repair", {})}>
                    {words.repair}
                  </Button>
                  <span class="muted">{words.repairNote}</span>
                </div>
              )}
            </Disclosure>
          );
        })}
      </div>
    </section>
  );
}
