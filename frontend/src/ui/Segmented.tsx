import "./Segmented.css";

interface Props<Value> {
  label: string;
  options: { value: Value; label: string; count?: number }[];
  value: Value;
  onChange(value: Value): void;
}

export function Segmented<Value extends string>({ label, options, value, onChange }: Props<Value>) {
  return (
    <fieldset class="segmented" aria-label={label}>
      {options.map((option) => (
        <button
          key={option.value}
          type="button"
          aria-pressed={option.value === value}
          onClick={() => onChange(option.value)}
        >
          {option.label}
          {option.count !== undefined && ` ${option.count}`}
        </button>
      ))}
    </fieldset>
  );
}
