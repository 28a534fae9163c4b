import { useState } from "preact/hooks";
import { t } from "../../i18n";
import { lastUse, tokenCost } from "../../i18n/phrases";
import { get } from "../../live/api";
import { change } from "../../live/changes";
import { closeDialog } from "../../live/route";
import type { Target } from "../../live/selection";
import { useRead } from "../../live/useRead";
import { Dialog } from "../../ui/Dialog";
import { Field } from "../../ui/Field";
import { Paged } from "../../ui/Paged";
import { RefusalBand } from "../../ui/Problems";
import type { Proposal } from "../../wire/schema";
import { Listed } from "./Listed";
import { TokenBar, totalOf } from "./TokenBar";

/** Proposes how to fit a budget. The proposal on show is applied, whatever has been used since. */
export function Fit({ target, total }: { target: Target; total: number }) {
  const words = t().budget;
  const [typed, setTyped] = useState(String(Number((total / 2).toPrecision(1)).toFixed(0)));
  const digits = typed.normalize("NFKC").replace(/[\s,]/g, "");
  const tokens = /^\d{1,9}$/.test(digits) ? Number(digits) : undefined;
  const { value, error } = useRead(
    async () => (tokens === undefined ? undefined : { tokens, ...(await get("budget", { ...target, tokens })) }),
    tokens,
  );
  const names = value?.tokens === tokens ? (value?.moves.map(({ id }) => id) ?? []) : [];
  const apply = async () => (await change("set-on-demand", { ...target, names })) && closeDialog();
  return (
    <Dialog
      title={words.fit}
      size="form"
      note={words.fitNote}
      onClose={closeDialog}
      action={{ label: words.apply, run: names.length > 0 && apply }}
    >
      <Field
        name="tokens"
        label={words.budget}
        autofocus
        value={typed}
        error={tokens === undefined ? words.notCount : undefined}
        onChange={setTyped}
      />
      {error && <RefusalBand error={error} />}
      {value && <Result {...value} />}
    </Dialog>
  );
}

function Result({ moves, before, after, fits }: Proposal) {
  const words = t().budget;
  if (moves.length === 0) return <p>{fits ? words.fits : words.noGain}</p>;
  return (
    <>
      <p>
        {words.result(tokenCost(totalOf(before)), tokenCost(totalOf(after)), moves.length)} {!fits && words.least}
      </p>
      <TokenBar cost={after} scale={totalOf(before)} />
      <Paged rows={moves}>
        {({ id, name, kind, tokens, usage }) => (
          <Listed
            key={id}
            name={name}
            kind={kind}
            note={usage ? lastUse(usage) : words.never}
            end={tokenCost(tokens)}
          />
        )}
      </Paged>
    </>
  );
}
