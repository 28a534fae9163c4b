import { useState } from "preact/hooks";
import { t } from "../../i18n";
import { formatTime } from "../../i18n/phrases";
import { get } from "../../live/api";
import { daemon } from "../../live/tables";
import { useCall } from "../../live/useCall";
import { useRead } from "../../live/useRead";
import { Button } from "../../ui/Button";
import { Disclosure } from "../../ui/Disclosure";
import { Facts } from "../../ui/Facts";
import { Field } from "../../ui/Field";
import { isObject, parsed } from "../../ui/json";
import { Problems, RefusalBand } from "../../ui/Problems";
import type { HookRun, ResourceRow } from "../../wire/schema";

export function HookReport({ row: { id } }: { row: ResourceRow }) {
  const words = t().authoring;
  const { value: hook } = useRead(() => get("hook", { id }), daemon.value?.hookRuns);
  const [typed, setTyped] = useState<string>();
  const trial = useCall("hooks/try");
  if (!hook) return null;
  const text = typed ?? JSON.stringify(hook.sample, null, 2);
  const read = parsed(text);
  const input = isObject(read) ? read : undefined;
  return (
    <>
      <Facts
        facts={[
          [words.event, hook.event],
          [words.matcher, hook.matcher],
          [words.command, <code key="command">{hook.command}</code>],
        ]}
      />
      <Disclosure summary={words.dryRun}>
        <Field
          name="input"
          label={t().input}
          hint={words.dryRunNote}
          rows={8}
          value={text}
          error={input ? undefined : t().notJson}
          onChange={setTyped}
        />
        <div>
          <Button disabled={!input || trial.isBusy} onClick={() => input && trial.run({ id, input })}>
            {t().run}
          </Button>
        </div>
        {trial.error && <RefusalBand error={trial.error} />}
      </Disclosure>
      <section class="stack" aria-label={words.runs} hidden={hook.runs.length === 0}>
        <h3>{words.runs}</h3>
        <div>
          {hook.runs.map((run, index) => (
            <Run key={run.at} run={run} isLatest={index === 0} />
          ))}
        </div>
      </section>
    </>
  );
}

function Run({
  run: { at, milliseconds, exitCode, stdout, stderr, verdict, problem },
  isLatest,
}: {
  run: HookRun;
  isLatest: boolean;
}) {
  const words = t().authoring;
  const ending = exitCode === null ? problem && t().problem(problem).message : words.exit(exitCode);
  return (
    <Disclosure
      startsOpen={isLatest}
      summary={[formatTime(at), `${milliseconds} ms`, ending, words.decisions[verdict.decision]]
        .filter(Boolean)
        .join(" · ")}
    >
      <Problems problems={problem ? [problem] : []} />
      <Facts
        facts={[
          ["stdout", stdout && <pre>{stdout}</pre>],
          ["stderr", stderr && <pre>{stderr}</pre>],
        ]}
      />
    </Disclosure>
  );
}
