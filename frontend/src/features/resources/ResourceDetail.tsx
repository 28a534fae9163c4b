import { t } from "../../i18n";
import { tokenCost, usageOf } from "../../i18n/phrases";
import { hrefOf, navigate } from "../../live/route";
import { daemon, tables } from "../../live/tables";
import { Button } from "../../ui/Button";
import { Dialog } from "../../ui/Dialog";
import { Facts } from "../../ui/Facts";
import { Gone } from "../../ui/Gone";
import { Preview } from "../../ui/Preview";
import { Problems } from "../../ui/Problems";
import { Prose } from "../../ui/Prose";
import { titleOf } from "../../ui/resources";
import { Switch } from "../../ui/Switch";
import { KindDetail } from "./KindDetail";

export function ResourceDetail({ id }: { id: string }) {
  const row = tables.resources.value.get(id);
  if (!row) return <Gone id={id} />;
  const suite = row.owner === "suite" && <a href={hrefOf({ tab: "market", item: row.origin })}>{row.origin}</a>;
  return (
    <Dialog
      title={titleOf(row)}
      size="detail"
      onClose={() => navigate({})}
      control={row.switchable && <Switch row={row} />}
      buttons={() =>
        row.kind !== "lsp" &&
        row.owner !== "harness" && (
          <Button onClick={() => navigate({ item: id, dialog: "copy" })}>
            {row.owner === "user" ? t().workspaces.duplicate : t().authoring.ownCopy}
          </Button>
        )
      }
    >
      <Facts
        facts={[
          [t().resources.state, t().standings[row.standing]],
          [t().resources.from, suite || `${t().owners[row.owner]} · ${row.origin}`],
          [t().market.cost, tokenCost(row.tokens)],
          [t().budget.usage, row.kind !== "hooks" && row.kind !== "lsp" && usageOf(row.usage)],
        ]}
      />
      {!row.service && row.description && (
        <p>{row.kind === "hooks" || row.kind === "lsp" ? row.description : <Prose text={row.description} />}</p>
      )}
      {!row.service && <Problems problems={row.problems} />}
      <KindDetail row={row} />
      <Preview id={id} version={daemon.value?.scans} />
    </Dialog>
  );
}
