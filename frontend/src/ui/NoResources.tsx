import { t } from "../i18n";
import { hrefOf, navigate } from "../live/route";
import { type Kind, TRAITS } from "../wire/words";
import { Button } from "./Button";
import { Empty } from "./Empty";

/** Shows an empty tab, with each way to fill it. */
export function NoResources({ kind, hint }: { kind: Kind; hint: string }) {
  const words = t().resources;
  return (
    <Empty title={words.empty(words.plurals[kind])} hint={hint}>
      <CreateButton kind={kind} />
      <a href={hrefOf({ tab: "market" })}>{words.openMarket}</a>
      {TRAITS[kind].isImportable && <a href={hrefOf({ dialog: "import" })}>{t().sharing.import}</a>}
    </Empty>
  );
}

export function CreateButton({ kind }: { kind: Kind }) {
  return (
    <Button look="primary" onClick={() => navigate({ dialog: "add" })}>
      {t().resources.create[kind]}
    </Button>
  );
}
