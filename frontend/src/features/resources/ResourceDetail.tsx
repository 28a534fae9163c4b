import { t } from "../../i18n";
import { tokenCost, usageOf } from "../../i18n/phrases";
import { closeDialog, navigate } from "../../live/route";
import { daemon, tables } from "../../live/tables";
import { Button } from "../../ui/Button";
import { Confinements } from "../../ui/Confinements";
import { Dialog } from "../../ui/Dialog";
import { Facts } from "../../ui/Facts";
import { Gone } from "../../ui/Gone";
import { Preview } from "../../ui/Preview";
import { Problems } from "../../ui/Problems";
import { Description, Origin, titleOf } from "../../ui/resources";
import { Switch } from "../../ui/Switch";
import { TRAITS } from "../../wire/words";
import { HookReport } from "./HookReport";
import { LanguageReport } from "./LanguageReport";
import { PersonaReport } from "./PersonaReport";

export function ResourceDetail({ id }: { id: string }) {
  const row = tables.resources.value.get(id);
  if (!row) return <Gone id={id} />;
  const isValid = row.standing !== "invalid";
  const hasStatus = isValid && row.kind === "lsp";
  return (
    <Dialog
      title={titleOf(row)}
      size="detail"
      onClose={closeDialog}
      control={row.switchable && <Switch row={row} />}
      buttons={
        !TRAITS[row.kind].isServer &&
        row.owner !== "harness" && (
          <>
            {isValid && row.kind === "personas" && (
              <Button onClick={() => navigate({ item: id, dialog: "route" })}>{t().authoring.chooseModel}</Button>
            )}
            <Button onClick={() => navigate({ item: id, dialog: "copy" })}>
              {row.owner === "user" ? t().duplicate : t().authoring.ownCopy}
            </Button>
          </>
        )
      }
    >
      {hasStatus && <LanguageReport row={row} />}
      <Facts
        facts={[
          [t().resources.state, !hasStatus && t().statuses[row.standing]],
          [t().resources.from, <Origin key="origin" row={row} />],
          [t().market.cost, tokenCost(row.tokens)],
          [t().budget.usage, TRAITS[row.kind].hasUsage && usageOf(row.usage)],
        ]}
      />
      {!row.service && row.kind !== "hooks" && row.description && (
        <p>
          <Description of={row} />
        </p>
      )}
      {!row.service && <Problems problems={row.problems} />}
      {isValid && row.kind === "personas" && <PersonaReport row={row} />}
      {isValid && row.kind === "hooks" && <Confinements row={row} />}
      {isValid && row.kind === "hooks" && <HookReport row={row} />}
      <Preview id={id} version={daemon.value?.scans} />
    </Dialog>
  );
}
