import "./Segmented.css";

interface Props<Value extends string> {
  label: string;
  /** Names each value, in the order that they are offered in. */
  options: Record<Value, string>;
  value: NoInfer<Value>;
  onChange(value: NoInfer<Value>): void;
}

export function Segmented<Value extends string>({ label, options, value, onChange }: Props<Value>) {
  return (
    <fieldset class="segmented" aria-label={label}>
      {(Object.keys(options) as Value[]).map((option) => (
        <button key={option} type="button" aria-pressed={option === value} onClick={() => onChange(option)}>
          {options[option]}
        </button>
      ))}
    </fieldset>
  );
}
