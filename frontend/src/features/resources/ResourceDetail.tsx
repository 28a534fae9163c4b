import { t } from "../../i18n";
import { tokenCost } from "../../i18n/phrases";
import { hrefOf, navigate } from "../../live/route";
import { daemon, tables } from "../../live/tables";
import { Dialog } from "../../ui/Dialog";
import { Facts } from "../../ui/Facts";
import { Gone } from "../../ui/Gone";
import { Preview } from "../../ui/Preview";
import { Problems } from "../../ui/Problems";
import { titleOf } from "../../ui/resources";
import { Switch } from "../../ui/Switch";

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
    >
      <Facts
        facts={[
          [t().resources.state, t().standings[row.standing]],
          [t().resources.from, suite || `${t().owners[row.owner]} · ${row.origin}`],
          [t().market.cost, tokenCost(row.tokens)],
        ]}
      />
      {row.description && <p>{row.description}</p>}
      <Problems problems={row.problems} />
      <Preview id={id} version={daemon.value?.scans} />
    </Dialog>
  );
}
