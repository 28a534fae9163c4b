import "./Pairs.css";
import { t } from "../../i18n";
import type { Refused } from "../../live/api";
import { Button, CloseButton } from "../../ui/Button";
import { FieldNote } from "../../ui/Field";
import { type Pair, pastedPairs } from "../../ui/pasting";

interface Props {
  name: "env" | "headers";
  pairs: Pair[];
  error?: string;
  refusal?: Refused;
  onChange(pairs: Pair[]): void;
}

export function Pairs({ name, pairs, error, refusal, onChange }: Props) {
  const words = t().servers;
  const label = words[name];
  const rows: Pair[] = pairs.length > 0 ? pairs : [["", ""]];

  function paste(event: ClipboardEvent, index: number, side: number): void {
    const text = event.clipboardData?.getData("text") ?? "";
    const pasted = pastedPairs(text);
    // One line pasted as a value is that value, even with a colon in it.
    if (pasted.length === 0 || (side === 1 && !text.trim().includes("\n"))) return;
    event.preventDefault();
    const isEmpty = !rows[index]?.join("");
    onChange(rows.toSpliced(index + Number(!isEmpty), Number(isEmpty), ...pasted));
  }

  return (
    <fieldset class="field">
      <legend>{label}</legend>
      {rows.map((pair, index) => (
        <div key={index} class="pair row">
          {pair.map((text, side) => (
            <input
              key={side}
              type="text"
              autocomplete="off"
              spellcheck={false}
              aria-label={(side ? words.pairValue : words.pairName)(label, index + 1)}
              placeholder={words.pairSides[side]}
              value={text}
              onInput={(event) => onChange(rows.with(index, pair.with(side, event.currentTarget.value) as Pair))}
              onPaste={(event) => paste(event, index, side)}
            />
          ))}
          <CloseButton label={words.removeRow(label, index + 1)} onClick={() => onChange(rows.toSpliced(index, 1))} />
        </div>
      ))}
      <div class="row">
        <div class="grows">
          <FieldNote name={name} hint={words.pairsHint} error={error} refusal={refusal} />
        </div>
        <Button look="quiet" onClick={() => onChange([...rows, ["", ""]])}>
          {words.addRow}
        </Button>
      </div>
    </fieldset>
  );
}
