import { t } from "../../i18n";
import { tokenCost, usageOf } from "../../i18n/phrases";
import { get } from "../../live/api";
import { closeDialog } from "../../live/route";
import { daemon } from "../../live/tables";
import { useRead } from "../../live/useRead";
import { Confinements } from "../../ui/Confinements";
import { Dialog } from "../../ui/Dialog";
import { Disclosure } from "../../ui/Disclosure";
import { Facts } from "../../ui/Facts";
import { Preview } from "../../ui/Preview";
import { Problems, RefusalBand } from "../../ui/Problems";
import { Origin } from "../../ui/resources";
import { Switch } from "../../ui/Switch";
import type { Credential, ServerDetail as Detail, ResourceRow } from "../../wire/schema";
import { isUsable } from "../../wire/words";
import { Browser } from "./Browser";
import { HarnessActions } from "./HarnessActions";
import { StatusBand } from "./StatusBand";
import { Tools } from "./Tools";

export function ServerDetail({ row }: { row: ResourceRow }) {
  const words = t().servers;
  const version = JSON.stringify([row.service, row.tokens, row.usage, daemon.value?.scans, daemon.value?.secrets]);
  const { value: detail, error } = useRead(
    async () => (row.service ? get("mcp-server", { id: row.id }) : undefined),
    version,
  );
  const isHandedOver =
    (row.owner === "user" || row.owner === "suite") && daemon.value?.settings.mcpBackend === "harness";
  const declaration = <Preview id={row.id} version={version} />;
  return (
    <Dialog
      title={row.name}
      size="detail"
      note={row.owner === "harness" ? words.harnessOwns : undefined}
      onClose={closeDialog}
      control={row.switchable && <Switch row={row} />}
      buttons={row.owner === "harness" && <HarnessActions row={row} />}
    >
      <StatusBand row={row} detail={detail} />
      <Problems problems={row.problems.filter(({ severity }) => severity === "warning")} />
      {error && <RefusalBand error={error} />}
      {isHandedOver && <p class="muted">{words.handedOver}</p>}
      {row.standing === "unapproved" && declaration}
      <Facts
        facts={[
          [t().resources.from, <Origin key="origin" row={row} />],
          [words.mount, row.service?.mount !== row.name && row.service?.mount],
          [t().market.cost, tokenCost(row.tokens)],
          [t().budget.usage, usageOf(row.usage)],
          [words.software, detail?.software],
          [words.protocol, detail?.protocol],
        ]}
      />
      {row.service?.transport === "stdio" && <Confinements row={row} />}
      {detail && <Offers row={row} detail={detail} />}
      <div>
        {detail?.instructions && (
          <Disclosure summary={words.instructions}>
            <pre>{detail.instructions}</pre>
          </Disclosure>
        )}
        <Disclosure summary={words.declaration}>{declaration}</Disclosure>
      </div>
    </Dialog>
  );
}

function Offers({ row, detail }: { row: ResourceRow; detail: Detail }) {
  return (
    <>
      {detail.credentials.length > 0 && <Credentials credentials={detail.credentials} />}
      <Tools row={row} detail={detail} />
      {isUsable(row) && <Browser detail={detail} />}
    </>
  );
}

function Credentials({ credentials }: { credentials: Credential[] }) {
  const words = t().servers;
  return (
    <section class="stack" aria-label={words.credentials}>
      <h3>{words.credentials}</h3>
      {credentials.map(({ name, places, source }) => (
        <div key={name} class="row">
          <code class="grows clipped">{name}</code>
          <span class="muted">{words.usedIn(t().list(places.map((place) => words.places[place] ?? place)))}</span>
          <span class="tag">{source ? words.sources[source] : words.missing}</span>
        </div>
      ))}
    </section>
  );
}
