import "./Field.css";
import type { ComponentProps } from "preact";
import { useId } from "preact/hooks";
import type { Refused } from "../live/api";
import { RefusalBand } from "./Problems";

type Props = Pick<ComponentProps<"input">, "autofocus" | "disabled" | "required"> & {
  name: string;
  label: string;
  hint: string;
  value: string;
  /** Shown here if it blames this field. */
  refusal?: Refused;
  onChange(value: string): void;
};

export function Field({ label, hint, refusal, onChange, ...input }: Props) {
  const id = useId();
  const blamed = refusal?.blames(input.name) ? refusal : undefined;
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <input
        {...input}
        id={id}
        type="text"
        autocomplete="off"
        spellcheck={false}
        aria-invalid={Boolean(blamed)}
        aria-describedby={`${id}-note`}
        onInput={(event) => onChange(event.currentTarget.value)}
      />
      <div id={`${id}-note`} aria-live="polite">
        {blamed ? <RefusalBand error={blamed} /> : <p class="muted">{hint}</p>}
      </div>
    </div>
  );
}
