import { useEffect, useRef, useState } from "preact/hooks";
import { t } from "../i18n";
import { ask, type Refused } from "../live/api";
import { useLasting } from "../live/useLasting";
import type { PastedServer } from "../wire/schema";
import type { Json } from "../wire/words";
import { Band } from "./Band";
import { Button } from "./Button";
import { Field } from "./Field";
import { RefusalBand } from "./Problems";
import { merged } from "./pasting";

/** Text with none of these is one word, which the browser pastes by itself. */
const MORE_THAN_A_WORD = /[\s"'{[]/;

interface Paste {
  id: number;
  field: string;
  text: string;
  /** The selection that the text replaces, if it turns out to be no server. */
  range: [start: number, end: number];
  state: "reading" | "conflict" | Refused;
}

interface Options<Form> {
  /** The value of each field, by its name. */
  form: Form;
  /** While the JSON view stands in for the form, an answer is kept and not filled in. */
  isHidden: boolean;
  /** Returns the form as a pasted server would leave it. */
  fill(form: Form, name: string | null, config: Json): Form;
  onChange(form: Form): void;
}

export type Pastes = ReturnType<typeof usePastes>;

/**
 * Fills a form from a server that is pasted into one of its fields, once the daemon has read it.
 * Text that cannot be used stays on show beside the field, where it can be corrected and sent again.
 */
export function usePastes<Form extends object>(options: Options<Form>) {
  const [pastes, setPastes] = useState<Paste[]>([]);
  const latest = useRef(options);
  latest.current = options;
  const count = useRef(0);
  const drop = (id: number) => setPastes((all) => all.filter((paste) => paste.id !== id));
  const update = (id: number, change: Partial<Paste>) =>
    setPastes((all) => all.map((paste) => (paste.id === id ? { ...paste, ...change } : paste)));

  function apply({ id, field, text, range }: Paste, before: Form, { name, config }: PastedServer): void {
    const { form, isHidden, fill, onChange } = latest.current;
    const value = String(before[field as keyof Form]);
    // An address pasted into its own field leaves the rest of the form alone.
    const isWord = !config || config[field] === text.trim();
    const pasted = isWord
      ? { ...before, [field]: value.slice(0, range[0]) + text.trim() + value.slice(range[1]) }
      : fill(before, name, config);
    const result = isHidden ? undefined : merged(before, form, pasted);
    // A typed name wins over a declaration's, but must not swallow a word that was pasted into it.
    const isOvertyped = isWord && form[field as keyof Form] !== value;
    if (result && !isOvertyped) {
      // Another answer may come before the form is drawn again.
      latest.current = { ...latest.current, form: result };
      onChange(result);
      drop(id);
    } else update(id, { state: "conflict" });
  }

  function read(paste: Paste): void {
    const before = latest.current.form;
    update(paste.id, { state: "reading" });
    ask("servers/parse", { text: paste.text }).then(
      (server) => apply(paste, before, server),
      (error: Refused) => update(paste.id, { state: error }),
    );
  }

  function onPaste(event: ClipboardEvent): void {
    const { name: field, selectionStart, selectionEnd } = event.currentTarget as HTMLInputElement;
    const text = event.clipboardData?.getData("text") ?? "";
    const isMisplacedUrl = field !== "url" && text.includes("://");
    if (!MORE_THAN_A_WORD.test(text.trim()) && !isMisplacedUrl) return;
    event.preventDefault();
    const range: Paste["range"] = [selectionStart ?? 0, selectionEnd ?? 0];
    const paste: Paste = { id: ++count.current, field, text, range, state: "reading" };
    // A second try replaces the same text, and text that the daemon has already refused.
    const isReplaced = ({ state, text: earlier }: Paste) =>
      state !== "reading" && (earlier === text || (typeof state !== "string" && state.blames("text")));
    setPastes((all) => [...all.filter((earlier) => !isReplaced(earlier)), paste]);
    read(paste);
  }

  return {
    onPaste,
    isReading: pastes.some(({ state }) => state === "reading"),
    hasText: pastes.length > 0,
    /** Shows the unused text that was pasted into any of these fields. */
    beside: (...fields: string[]) =>
      pastes
        .filter(({ field }) => fields.includes(field))
        .map((paste) => (
          <UnusedText
            key={paste.id}
            paste={paste}
            onEdit={(text) => update(paste.id, { text })}
            onUse={() => read(paste)}
            onDiscard={() => drop(paste.id)}
          />
        )),
  };
}

interface Props {
  paste: Paste;
  onEdit(text: string): void;
  onUse(): void;
  onDiscard(): void;
}

function UnusedText({ paste: { text, state }, onEdit, onUse, onDiscard }: Props) {
  const words = t().servers.pasted;
  const isReading = state === "reading";
  // Most answers come at once, and then nothing is shown. What has been shown stays while it is read again.
  const isShown = useRef(false);
  const isSlow = useLasting("reading");
  isShown.current ||= isSlow || !isReading;
  const section = useRef<HTMLElement>(null);
  useEffect(() => {
    if (!isReading) section.current?.scrollIntoView({ block: "nearest" });
  }, [isReading]);
  if (!isShown.current) return null;
  return (
    <section ref={section} class="stack" aria-label={words.label}>
      <div aria-live="polite">
        {typeof state === "string" ? (
          <Band tone={isReading ? "busy" : "warn"}>{words[state]}</Band>
        ) : (
          <RefusalBand error={state} field="text" />
        )}
      </div>
      <Field name="pasted" label={words.label} value={text} rows={4} disabled={isReading} onChange={onEdit} />
      <div class="row">
        <Button disabled={isReading} onClick={onUse}>
          {words.use}
        </Button>
        <Button look="quiet" disabled={isReading} onClick={onDiscard}>
          {t().discard}
        </Button>
      </div>
    </section>
  );
}
