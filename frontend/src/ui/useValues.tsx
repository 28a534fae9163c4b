import { useEffect, useState } from "preact/hooks";
import { t } from "../i18n";
import { valueWords } from "../i18n/values";
import { ask } from "../live/api";
import { daemon } from "../live/tables";
import type { AboutDraft, ValueRow } from "../wire/schema";
import { type Choices, ValueRows } from "./Values";

const PAUSE_MS = 200;
const REFERENCE = /\$\{(?:env:)?([A-Za-z_]\w*)(?::-[^}]*)?\}/g;
const FOLDERS = /PLUGIN_(ROOT|DATA)$|_PROJECT_DIR$|^workspaceFolder$/;

// An argument moves when others are added, so one that can be read is known by its text.
const keyOf = (row: ValueRow) => (row.text && !row.isLikely ? `${row.field} ${row.text}` : row.id);

/**
 * Holds what the user decides about a draft's values, and the secrets that they type for it. Without `hasStore`, the
 * server cannot read our store, and values can only be marked plain.
 */
export function useValues(draft: AboutDraft, hasStore = true) {
  const [listed, setListed] = useState<{ asked: string; rows: ValueRow[] }>();
  const [clicked, setClicked] = useState<Choices>({});
  const [typed, setTyped] = useState<Record<string, string>>({});
  const asked = JSON.stringify(draft);
  const used = [...JSON.stringify(draft.config).matchAll(REFERENCE)].map(([, name = ""]) => name);
  const names = hasStore ? [...new Set(used)].filter((name) => !FOLDERS.test(name)) : [];
  const secrets = Object.fromEntries(
    names.map((name) => [name, typed[name]?.trim() ?? ""]).filter(([, value]) => value),
  );

  useEffect(() => {
    let isWanted = true;
    // A draft that cannot be listed cannot be saved either, and Save says why.
    const list = () =>
      ask("server-config/values", draft).then(
        (rows) => isWanted && setListed({ asked, rows }),
        () => undefined,
      );
    const timer = setTimeout(list, listed ? PAUSE_MS : 0);
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [asked]);

  function choiceOf(row: ValueRow) {
    const choice = clicked[keyOf(row)] ?? row.choice;
    return choice === "secret" && !(hasStore && row.canMove) ? null : choice;
  }

  /** Returns the fields for a request. It rejects if the values of the draft as it is now cannot be listed. */
  async function decided(): Promise<{ values: Choices; secrets: Record<string, string> }> {
    const rows = listed?.asked === asked ? listed.rows : await ask("server-config/values", draft);
    const chosen = rows.map((row) => [row.id, choiceOf(row)]).filter(([, choice]) => choice);
    return { values: Object.fromEntries(chosen), secrets };
  }

  const words = valueWords();
  const rows = (listed?.rows ?? []).map((row) => ({ ...row, canMove: hasStore && row.canMove }));
  const fields = (
    <>
      {rows.length > 0 && (
        <fieldset class="field values">
          <legend>{words.title}</legend>
          <ValueRows
            rows={rows}
            choiceOf={choiceOf}
            onChoose={(row, choice) => setClicked({ ...clicked, [keyOf(row)]: choice })}
          />
          <p class="muted">{hasStore ? words.note : words.plainNote}</p>
        </fieldset>
      )}
      {names.length > 0 && (
        <fieldset class="field values">
          <legend>{t().servers.credentials}</legend>
          {names.map((name) => (
            <div key={name} class="value-row row">
              <code class="clipped">{name}</code>
              <span class="tag">
                {daemon.value?.secrets.includes(name) ? t().servers.sources.store : t().servers.notStored}
              </span>
              <input
                type="password"
                class="grows"
                autocomplete="new-password"
                aria-label={t().servers.secretOf(name)}
                value={typed[name] ?? ""}
                onInput={(event) => setTyped({ ...typed, [name]: event.currentTarget.value })}
              />
            </div>
          ))}
          <p class="muted">{words.typedNote}</p>
        </fieldset>
      )}
    </>
  );
  return { fields, decided, isDirty: Object.keys({ ...clicked, ...secrets }).length > 0 };
}
