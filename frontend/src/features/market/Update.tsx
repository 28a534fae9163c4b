import "./Update.css";
import { useState } from "preact/hooks";
import { t } from "../../i18n";
import { get, type Refused } from "../../live/api";
import { change } from "../../live/changes";
import { navigate } from "../../live/route";
import { useRead } from "../../live/useRead";
import { Band } from "../../ui/Band";
import { Dialog } from "../../ui/Dialog";
import { Disclosure } from "../../ui/Disclosure";
import { Facts } from "../../ui/Facts";
import { RefusalBand } from "../../ui/Problems";
import { Review } from "../../ui/Review";
import { NO_ANSWERS, Options } from "./Options";

const OPEN_AT_FIRST = 5;

/** Reviews and applies an update. The review is read once: what was on show is taken, or the update is refused. */
export function Update({ id }: { id: string }) {
  const words = t().market;
  const { value: update, error } = useRead(() => get("suite/update", { id }), id);
  const [answers, setAnswers] = useState(NO_ANSWERS);
  const [refusal, setRefusal] = useState<Refused>();
  const close = () => navigate({ item: id });
  const take = async () =>
    (await change("update", { suites: [{ id, fingerprint: update?.fingerprint, ...answers }] }, setRefusal)) && close();
  const failure = error ?? (update?.options.some(({ key }) => refusal?.blames(key)) ? undefined : refusal);
  return (
    <Dialog
      title={words.updateTitle(id)}
      size="detail"
      note={words.updateNote}
      isDirty={answers !== NO_ANSWERS}
      onClose={close}
      status={failure && <RefusalBand error={failure} />}
      action={{ label: words.update, run: update && take }}
    >
      {update && (
        <>
          <Facts facts={[[words.version, [...new Set([update.fromVersion, update.toVersion])].join(" → ")]]} />
          {update.edited && <Band tone="warn">{words.edited}</Band>}
          <Review review={update.review} />
          <Options options={update.options} answers={answers} refusal={refusal} onChange={setAnswers} />
          <div>
            {update.files.map(({ path, status, executable, diff }, index) => (
              <Disclosure
                key={path}
                startsOpen={index < OPEN_AT_FIRST}
                summary={
                  <>
                    <code class="clipped">{path}</code> <span class="tag">{words.statuses[status]}</span>
                    {executable && <strong class="tag">{words.canRun}</strong>}
                  </>
                }
              >
                {diff ? <Lines diff={diff} /> : <p class="muted">{words.noDiff}</p>}
              </Disclosure>
            ))}
          </div>
        </>
      )}
    </Dialog>
  );
}

function Lines({ diff }: { diff: string }) {
  return (
    <pre class="diff">
      {diff.split("\n").map((line, index) => (
        <span key={index} data-mark={line[0]}>
          {line}
        </span>
      ))}
    </pre>
  );
}
