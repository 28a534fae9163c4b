/** What only a persona, a hook or a language server has in its detail. */
import { useState } from "preact/hooks";
import { t } from "../../i18n";
import { momentOf } from "../../i18n/phrases";
import { get } from "../../live/api";
import { change } from "../../live/changes";
import { daemon } from "../../live/tables";
import { useCall } from "../../live/useCall";
import { useRead } from "../../live/useRead";
import { Button } from "../../ui/Button";
import { Disclosure } from "../../ui/Disclosure";
import { Facts } from "../../ui/Facts";
import { Field } from "../../ui/Field";
import { healthOf } from "../../ui/health";
import { isObject, parsed } from "../../ui/json";
import { Problems, RefusalBand } from "../../ui/Problems";
import { Details, Explanation } from "../../ui/Status";
import type { HookRun, ResourceRow } from "../../wire/schema";
import { RouteFields } from "./RouteFields";

export function KindDetail({ row }: { row: ResourceRow }) {
  if (row.standing === "invalid") return null;
  if (row.kind === "personas") return <Persona row={row} />;
  if (row.kind === "hooks") return <Hook row={row} />;
  return row.kind === "lsp" ? <LanguageServer row={row} /> : null;
}

function Persona({ row: { id } }: { row: ResourceRow }) {
  const words = t().authoring;
  const { value } = useRead(() => get("persona", { id }), daemon.value?.scans);
  if (!value) return null;
  const { route, allow, deny } = value.terms;
  return (
    <>
      <Facts
        facts={[
          [words.allowed, allow && (t().list(allow) || "–")],
          [words.denied, t().list(deny)],
        ]}
      />
      <RouteFields route={route} onChange={(chosen) => change("personas/set-route", { id, route: chosen })} />
      {value.overridden && (
        <div>
          <Button onClick={() => change("personas/set-route", { id, route: null })}>{words.dropOverride}</Button>
        </div>
      )}
    </>
  );
}

function Hook({ row: { id } }: { row: ResourceRow }) {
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
        ]}
      />
      <Disclosure summary={words.dryRun}>
        <Field
          name="input"
          label={words.input}
          hint={words.dryRunNote}
          rows={8}
          value={text}
          error={input ? undefined : words.notJson}
          onChange={setTyped}
        />
        <div>
          <Button disabled={!input || trial.isBusy} onClick={() => input && trial.run({ id, input })}>
            {words.run}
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
  const ending = problem ? t().problem(problem).message : words.exit(exitCode ?? 0);
  return (
    <Disclosure
      startsOpen={isLatest}
      summary={[momentOf(at), `${milliseconds} ms`, ending, words.decisions[verdict.decision]]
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

function LanguageServer({ row }: { row: ResourceRow }) {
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
