import "./Import.css";
import { useEffect, useState } from "preact/hooks";
import { t } from "../../i18n";
import { kindOf } from "../../i18n/phrases";
import type { Refused } from "../../live/api";
import { ask } from "../../live/api";
import { outcomeOf } from "../../live/changes";
import { closeDialog } from "../../live/route";
import { useRead } from "../../live/useRead";
import { Dialog } from "../../ui/Dialog";
import { Field } from "../../ui/Field";
import { Paged } from "../../ui/Paged";
import { Problems, RefusalBand } from "../../ui/Problems";
import { Segmented } from "../../ui/Segmented";
import { type Choices, IncomingValues } from "../../ui/Values";
import type { ImportItem, Problem } from "../../wire/schema";

type Decision = ImportItem["choices"][number];

const PAUSE_MS = 250;

export function Import() {
  const words = t().sharing;
  const [way, setWay] = useState<keyof typeof words.ways>("usual");
  const [typed, setTyped] = useState("");
  const [settled, setSettled] = useState("");
  const [choices, setChoices] = useState<Record<string, Decision>>({});
  const [values, setValues] = useState<Record<string, Choices>>({});
  const [refusal, setRefusal] = useState<Refused>();
  const [leftOut, setLeftOut] = useState<Problem[]>();
  useEffect(() => {
    const timer = setTimeout(() => setSettled(typed), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  const from = way === "usual" ? {} : { [way]: settled };
  const asked = JSON.stringify(from);
  const { value, error } = useRead(
    async () => (way === "usual" || settled.trim() ? { asked, ...(await ask("import/preview", from)) } : undefined),
    asked,
  );
  const preview = value?.asked === asked && typed === settled ? value : undefined;
  const decisionOf = ({ id, choices: offered }: ImportItem): Decision | undefined => choices[id] ?? offered[0];
  const count = preview?.items.filter((item) => item.status !== "same" && decisionOf(item) !== "skip").length ?? 0;

  async function run(): Promise<void> {
    const outcome = await outcomeOf(
      "import",
      { ...from, choices, values, fingerprint: preview?.fingerprint },
      setRefusal,
    );
    const known = new Set(preview?.problems.map((problem) => JSON.stringify(problem)));
    const newProblems = outcome?.problems.filter((problem) => !known.has(JSON.stringify(problem)));
    if (newProblems?.length === 0) closeDialog();
    else setLeftOut(newProblems);
  }

  if (leftOut) {
    return (
      <Dialog title={words.import} size="form" onClose={closeDialog}>
        <p>{words.leftOut}</p>
        <Problems problems={leftOut} />
      </Dialog>
    );
  }
  const shownError = refusal ?? (error?.blames(way) ? undefined : error);
  return (
    <Dialog
      title={words.import}
      size="editor"
      note={words.importNote}
      isDirty={typed !== ""}
      onClose={closeDialog}
      status={shownError && <RefusalBand error={shownError} />}
      action={{ label: words.importCount(count), run: count > 0 && run }}
    >
      <div class="row">
        <Segmented
          label={words.from}
          options={words.ways}
          value={way}
          onChange={(chosen) => {
            setWay(chosen);
            setTyped("");
            setSettled("");
            setChoices({});
            setValues({});
          }}
        />
      </div>
      {way !== "usual" && (
        <Field
          key={way}
          name={way}
          label={words.ways[way]}
          hint={way === "file" ? words.fileHint : undefined}
          rows={way === "text" ? 6 : undefined}
          value={typed}
          refusal={error}
          onChange={(text) => {
            setTyped(text);
            setValues({});
          }}
        />
      )}
      {preview?.items.length === 0 && <p class="muted">{words.nothing}</p>}
      <Paged rows={preview?.items ?? []}>
        {(item) => (
          <Line
            key={item.id}
            item={item}
            decision={decisionOf(item)}
            chosen={values[item.id] ?? {}}
            onChoose={(chosen) => setValues({ ...values, [item.id]: chosen })}
            onDecide={(decision) => setChoices({ ...choices, [item.id]: decision })}
          />
        )}
      </Paged>
      <Problems problems={preview?.problems ?? []} />
    </Dialog>
  );
}

function Line({
  item,
  decision,
  chosen,
  onDecide,
  onChoose,
}: {
  item: ImportItem;
  decision?: Decision;
  chosen: Choices;
  onDecide(decision: Decision): void;
  onChoose(chosen: Choices): void;
}) {
  const words = t().sharing;
  const { name, kind, status, origins, detail, choices, alias, values, notes } = item;
  const secrets = values.filter((row) => (chosen[row.id] ?? row.choice) === "secret").length;
  const isWanted = status !== "same" && decision !== "skip";
  return (
    <article class="import-line stack" aria-label={name}>
      <div class="row">
        <input
          type="checkbox"
          aria-label={words.importOf(name)}
          checked={isWanted}
          disabled={status === "same" || choices.join() === "skip"}
          onChange={() => onDecide(isWanted ? "skip" : (choices.find((each) => each !== "skip") ?? "rename"))}
        />
        <strong class="clipped">{name}</strong> <span class="tag">{kindOf(kind)}</span>
        <span class="grows muted clipped">{t().list(origins)}</span>
        {status === "same" && <span class="muted">{words.same}</span>}
        {status === "clash" && (
          <select
            aria-label={words.taken(name)}
            title={words.taken(name)}
            value={decision}
            onChange={(event) => onDecide(event.currentTarget.value as Decision)}
          >
            {choices.map((each) => (
              <option key={each} value={each}>
                {each === "rename" ? words.keepBoth(alias) : words.decisions[each]}
              </option>
            ))}
          </select>
        )}
      </div>
      {detail && <p class="muted">{kind === "mcp" || kind === "sources" ? <code>{detail}</code> : detail}</p>}
      {isWanted && <IncomingValues rows={values} choices={chosen} isFolded onChange={onChoose} />}
      {isWanted && secrets > 0 && <p class="muted">{words.secrets(secrets)}</p>}
      {isWanted && <Problems problems={notes} />}
    </article>
  );
}
