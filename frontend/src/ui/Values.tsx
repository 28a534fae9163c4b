import "./Values.css";
import { valueWords } from "../i18n/values";
import type { ValueRow } from "../wire/schema";
import { Disclosure } from "./Disclosure";

export type Choice = NonNullable<ValueRow["choice"]>;
export type Choices = Record<string, Choice>;

interface ChooserProps {
  name: string;
  choice: Choice | null | undefined;
  canMove?: boolean;
  onChoose(choice: Choice): void;
}

/** Asks whether one value is a secret. Neither answer need be chosen. */
export function Chooser({ name, choice, canMove = true, onChoose }: ChooserProps) {
  const words = valueWords();
  const offered: Choice[] = canMove ? ["secret", "plain"] : ["plain"];
  return (
    <fieldset class="segmented" aria-label={words.choiceOf(name)}>
      {offered.map((each) => (
        <button key={each} type="button" aria-pressed={each === choice} onClick={() => onChoose(each)}>
          {words.choices[each]}
        </button>
      ))}
    </fieldset>
  );
}

interface Props {
  rows: ValueRow[];
  choiceOf(row: ValueRow): Choice | null;
  onChoose(row: ValueRow, choice: Choice): void;
}

export function ValueRows({ rows, choiceOf, onChoose }: Props) {
  return (
    <>
      {rows.map((row) => (
        <div key={row.id} class="value-row row">
          <code class="clipped">{row.text || row.name}</code>
          {row.isLikely && <span class="tag">{valueWords().likely}</span>}
          <Chooser
            name={row.text || row.name}
            choice={choiceOf(row)}
            canMove={row.canMove}
            onChoose={(choice) => onChoose(row, choice)}
          />
        </div>
      ))}
    </>
  );
}

/** Lists the values of a server that comes in. Those that look ordinary are folded away when `isFolded`. */
export function IncomingValues(props: {
  rows: ValueRow[];
  choices: Choices;
  isFolded?: boolean;
  onChange(choices: Choices): void;
}) {
  const { rows, choices, isFolded, onChange } = props;
  const list = (shown: ValueRow[]) => (
    <ValueRows
      rows={shown}
      choiceOf={(row) => choices[row.id] ?? row.choice}
      onChoose={(row, choice) => onChange({ ...choices, [row.id]: choice })}
    />
  );
  const others = isFolded ? rows.filter((row) => !row.isLikely) : [];
  return (
    <>
      {list(rows.filter((row) => !others.includes(row)))}
      {others.length > 0 && <Disclosure summary={valueWords().others(others.length)}>{list(others)}</Disclosure>}
    </>
  );
}
