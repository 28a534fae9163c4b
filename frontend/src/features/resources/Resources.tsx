import { signal } from "@preact/signals";
import { t } from "../../i18n";
import { change } from "../../live/changes";
import { navigate, route } from "../../live/route";
import { daemon, resourcesByKind } from "../../live/tables";
import { Button } from "../../ui/Button";
import { Collection, EVERYTHING } from "../../ui/Collection";
import { Empty } from "../../ui/Empty";
import { cardOf, filtersFor } from "../../ui/resources";
import { DELIVERED, type Kind, perKind } from "../../wire/words";
import { ResourceDetail } from "./ResourceDetail";

/** Where the user writes their own, in their agents folder. */
const PLACES: Record<Kind, string> = {
  skills: "skills",
  commands: "commands",
  personas: "agents",
  mcp: "mcp.json",
  lsp: "lsp.json",
  hooks: "hooks.json",
};

const narrowings = perKind(() => signal(EVERYTHING));

export function ResourceActions() {
  return <Button onClick={() => change("resources/refresh", {})}>{t().refresh}</Button>;
}

export function Resources({ kind }: { kind: Kind }) {
  const words = t().resources;
  const rows = resourcesByKind.value[kind];
  const { item } = route.value;
  const isDelivered = DELIVERED.includes(kind);
  return (
    <>
      {!isDelivered && <p class="muted">{words.listedNote}</p>}
      {rows.length === 0 ? (
        <Empty
          title={words.empty(words.plurals[kind])}
          hint={words.emptyHint(`${daemon.value?.agentsHome}/${PLACES[kind]}`)}
        >
          <Button onClick={() => navigate({ tab: "market" })}>{words.openMarket}</Button>
        </Empty>
      ) : (
        <Collection
          kind={kind}
          rows={rows}
          narrowing={narrowings[kind]}
          searchLabel={words.search(words.plurals[kind])}
          filters={filtersFor(kind)}
          card={cardOf}
        />
      )}
      {item && <ResourceDetail key={item} id={item} />}
    </>
  );
}
