/** Shows what an export or a lock file would hold, and lets the user leave servers out and mark values plain. */
import "./SharePreview.css";
import { useMemo, useState } from "preact/hooks";
import { t } from "../i18n";
import { previewWords } from "../i18n/sharePreview";
import { tables } from "../live/tables";
import { useRead } from "../live/useRead";
import type { SharePreview as Preview, SharedItem, SharedValue } from "../wire/schema";
import { Paged } from "./Paged";
import { RefusalBand } from "./Problems";

type Choices = Record<"included" | "plain", Record<string, boolean>>;
type Draft = ReturnType<typeof useDraft>;

/** Holds the choices and their preview. `approved` is the request that writes just what is on show, once it is. */
export function useDraft(load: (choices: Choices) => Promise<Preview>) {
  const [choices, setChoices] = useState<Choices>({ included: {}, plain: {} });
  const [round, setRound] = useState(0);
  const version = useMemo(() => ({}), [choices, round, tables.operations.value]);
  const { value, error } = useRead(async () => ({ preview: await load(choices), choices }), version);
  return {
    preview: value?.preview,
    error,
    choices,
    approved: value?.choices === choices && { ...choices, fingerprint: value.preview.fingerprint },
    choose: (part: keyof Choices, id: string, isOn: boolean) =>
      setChoices((old) => ({ ...old, [part]: { ...old[part], [id]: isOn } })),
    reload: () => setRound(round + 1),
  };
}

export function SharePreview({ draft }: { draft: Draft }) {
  const words = previewWords();
  const { preview, error } = draft;
  if (error) return <RefusalBand error={error} />;
  if (!preview) return null;
  return (
    <div class="share-preview">
      <section class="stack" aria-label={words.choices}>
        <h3>{words.choices}</h3>
        <p class="muted">{preview.items.length > 0 ? words.rule : words.none}</p>
        <Paged rows={preview.items}>{(item) => <Item key={item.id} item={item} draft={draft} />}</Paged>
        {preview.secrets.length > 0 && <p class="muted wraps">{words.needs(t().list(preview.secrets))}</p>}
      </section>
      <section class="stack" aria-label={words.written}>
        <h3>{words.written}</h3>
        <pre>{preview.text}</pre>
      </section>
    </div>
  );
}

function Item({ item, draft }: { item: SharedItem; draft: Draft }) {
  const words = previewWords();
  const isIncluded = draft.choices.included[item.id] ?? item.included;
  return (
    <div class="share-item stack">
      <label class="row">
        <input
          type="checkbox"
          aria-label={words.include(item.name)}
          checked={isIncluded}
          disabled={item.kind === "suites"}
          onChange={(event) => draft.choose("included", item.id, event.currentTarget.checked)}
        />
        <strong class="clipped">{item.name}</strong>
        <span class="tag">{item.kind === "suites" ? words.options : item.kind.toUpperCase()}</span>
        {!isIncluded && <span class="muted whole">{words.leftOut}</span>}
      </label>
      {isIncluded && item.values.map((value) => <Value key={value.id} value={value} draft={draft} />)}
    </div>
  );
}

function Value({ value: { id, variable, place, plain, stored }, draft }: { value: SharedValue; draft: Draft }) {
  const words = previewWords();
  return (
    <div class="share-value row">
      <span class="grows wraps">
        <code>{variable}</code> <span class="muted">{place}</span>
      </span>
      {stored ? (
        <span class="muted whole">{words.stored}</span>
      ) : (
        <label class="row whole">
          <input
            type="checkbox"
            aria-label={words.plainOf(variable)}
            checked={draft.choices.plain[id] ?? plain}
            onChange={(event) => draft.choose("plain", id, event.currentTarget.checked)}
          />
          {words.plain}
        </label>
      )}
    </div>
  );
}
