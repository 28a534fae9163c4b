import "./Listed.css";
import { kindOf } from "../../i18n/phrases";

interface Props {
  name: string;
  kind: Parameters<typeof kindOf>[0];
  note: string;
  /** This text goes at the trailing edge. */
  end?: string;
}

/** Shows one line of a report on many resources. A note that has no room goes below. */
export function Listed({ name, kind, note, end }: Props) {
  return (
    <div class="listed row">
      <p class="grows row">
        <strong>{name}</strong> <span class="tag">{kindOf(kind)}</span>
        <span class="muted">{note}</span>
      </p>
      <span class="muted whole">{end}</span>
    </div>
  );
}
