import { t } from "../../i18n";
import { contentsOf, tokenCost, usageOf } from "../../i18n/phrases";
import { get } from "../../live/api";
import { change } from "../../live/changes";
import { useTarget } from "../../live/selection";
import { useRead } from "../../live/useRead";
import { Facts } from "../../ui/Facts";
import { Problems, RefusalBand } from "../../ui/Problems";
import { Prose } from "../../ui/Prose";
import { Description } from "../../ui/resources";
import type { ResourceRow, SuiteRow } from "../../wire/schema";

interface Props<Row> {
  row: Row;
  off: ReadonlySet<string>;
}

export function RowDetail({ row, off }: Props<ResourceRow | SuiteRow>) {
  const facts: [string, string][] =
    row.table === "suites"
      ? [[t().workspaces.holds, contentsOf(row.counts)]]
      : [
          [t().resources.state, t().statuses[row.standing]],
          [t().resources.from, `${t().owners[row.owner]} · ${row.origin}`],
          [t().budget.usage, row.usage ? usageOf(row.usage) : ""],
        ];
  return (
    <>
      <Facts facts={facts} />
      <p class="wraps">{row.table === "suites" ? <Prose text={row.description} /> : <Description of={row} />}</p>
      <Problems problems={row.problems} />
      {row.table === "resources" && row.kind === "mcp" && row.service && <Tools row={row} off={off} />}
    </>
  );
}

function Tools({ row, off }: Props<ResourceRow>) {
  const target = useTarget();
  const { value, error } = useRead(() => get("mcp-server", { id: row.id }), row.service?.version);
  if (error) return <RefusalBand error={error} />;
  return (
    <ul class="stack">
      {value?.tools.map(({ name, publicName, description, denied, limited, tokens }) => (
        <li key={name}>
          <label class="row">
            <input
              type="checkbox"
              aria-label={t().switchOf(name)}
              checked={!(denied || limited || off.has(publicName))}
              disabled={denied || limited}
              onClick={(event) => {
                event.preventDefault();
                void change("set-enabled", {
                  ...target,
                  kind: "tools",
                  names: [publicName],
                  enabled: off.has(publicName),
                });
              }}
            />
            <code class="clipped">{name}</code>
            <span class="grows muted clipped">
              {denied || limited ? t().workspaces.offEverywhere : <Prose text={description} />}
            </span>
            <span class="muted whole">{tokenCost(tokens)}</span>
          </label>
        </li>
      ))}
    </ul>
  );
}
