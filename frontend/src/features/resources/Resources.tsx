import { computed, signal } from "@preact/signals";
import { t } from "../../i18n";
import { tokenCost } from "../../i18n/phrases";
import { change } from "../../live/changes";
import { hrefOf, navigate, route } from "../../live/route";
import { daemon, tables } from "../../live/tables";
import { Button } from "../../ui/Button";
import type { CardProps } from "../../ui/Card";
import { Collection, EVERYTHING, type Filter } from "../../ui/Collection";
import { Empty } from "../../ui/Empty";
import { firstError } from "../../ui/Problems";
import type { ResourceRow } from "../../wire/schema";
import { DELIVERED, KINDS, type Kind } from "../../wire/words";
import { ResourceDetail } from "./ResourceDetail";
import { isOff, titleOf, toneOf } from "./standing";

/** Where the user writes their own, in their agents folder. */
const PLACES: Record<Kind, string> = {
  skills: "skills",
  commands: "commands",
  personas: "agents",
  mcp: "mcp.json",
  lsp: "lsp.json",
  hooks: "hooks.json",
};

const perKind = <Value,>(make: () => Value) =>
  Object.fromEntries(KINDS.map((kind) => [kind, make()])) as Record<Kind, Value>;

const narrowings = perKind(() => signal(EVERYTHING));

export const resourcesByKind = computed(() => {
  const groups = perKind((): ResourceRow[] => []);
  for (const row of tables.resources.value.values()) groups[row.kind].push(row);
  return groups;
});

export function ResourceActions() {
  return <Button onClick={() => change("resources/refresh", {})}>{t().refresh}</Button>;
}

export function Resources({ kind }: { kind: Kind }) {
  const words = t().resources;
  const rows = resourcesByKind.value[kind];
  const { item } = route.value;
  const isDelivered = DELIVERED.includes(kind);
  const owners = kind === "skills" ? (["user", "suite", "harness"] as const) : (["user", "suite"] as const);
  const filters: Filter<ResourceRow>[] = owners.map((id) => ({
    id,
    label: t().owners[id],
    test: (row) => row.owner === id,
  }));
  if (isDelivered) filters.push({ id: "off", label: t().standings.off, test: isOff });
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
          filters={filters}
          card={cardOf}
        />
      )}
      {item && <ResourceDetail key={item} id={item} />}
    </>
  );
}

function cardOf(row: ResourceRow): CardProps {
  const error = firstError(row.problems);
  const isEndpoint = row.kind === "mcp" || row.kind === "lsp" || row.kind === "hooks";
  const description = isEndpoint ? <code>{row.description}</code> : row.description;
  return {
    name: titleOf(row),
    href: hrefOf({ item: row.id }),
    tag: t().owners[row.owner],
    tone: toneOf(row),
    state: t().standings[row.standing],
    description: error ? t().problem(error).message : description,
    // A suite's own name says more than its source's, and the card has room for one.
    origin: row.owner === "suite" ? row.origin.replace(/.*\/(?!@)/, "") : row.origin,
    cost: error ? "" : tokenCost(row.tokens),
  };
}
