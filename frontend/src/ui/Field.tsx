import "./Field.css";
import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";
import type { Refused } from "../live/api";
import { RefusalBand } from "./Problems";

interface Notes {
  name: string;
  hint?: string;
  /** Says what the page itself can see is wrong with the value. */
  error?: string;
  /** The refusal is shown here if it blames this field. */
  refusal?: Refused;
}

interface Props extends Notes {
  label: string;
  value: string;
  placeholder?: string;
  autofocus?: boolean;
  disabled?: boolean;
  isSecret?: boolean;
  /** Makes the field take several lines. */
  rows?: number;
  /** Makes the field a choice among these. */
  options?: { value: string; label: string }[];
  onChange(value: string): void;
  onPaste?(event: ClipboardEvent): void;
}

export function Field({ label, hint, error, refusal, rows, options, isSecret, onChange, ...rest }: Props) {
  const id = useId();
  const input = {
    ...rest,
    id,
    autocomplete: "off",
    spellcheck: false,
    "aria-invalid": Boolean(error || refusal?.blames(rest.name)),
    "aria-describedby": `${id}-note`,
    onInput: (event: Event) => onChange((event.currentTarget as HTMLInputElement).value),
  };
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {options ? (
        <select {...input}>
          {options.map((option) => (
            <option key={option.value} value={option.value}>
              {option.label}
            </option>
          ))}
        </select>
      ) : rows ? (
        <textarea {...input} rows={rows} />
      ) : isSecret ? (
        <input {...input} type="password" />
      ) : (
        <input {...input} type="text" />
      )}
      <div id={`${id}-note`} aria-live="polite">
        <FieldNote name={rest.name} hint={hint} error={error} refusal={refusal} />
      </div>
    </div>
  );
}

export function FieldNote({ name, hint, error, refusal }: Notes) {
  if (refusal?.blames(name)) return <RefusalBand error={refusal} field={name} />;
  return error || hint ? <p class={error ? "field-error" : "muted"}>{error || hint}</p> : null;
}

/** Makes a short form that Enter sends from any box. A browser does that only where there is a submit button. */
export function Fields({ onEnter, children }: { onEnter: false | (() => unknown); children: ComponentChildren }) {
  function submit(event: Event): void {
    event.preventDefault();
    if (onEnter) onEnter();
  }
  return (
    <form class="fields" onSubmit={submit}>
      {children}
      <button type="submit" hidden />
    </form>
  );
}
