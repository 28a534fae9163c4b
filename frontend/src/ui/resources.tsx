/** Says how a resource of any kind shows in a list. */

import { t } from "../i18n";
import { lastUse, tokenCost } from "../i18n/phrases";
import { hrefOf, navigate } from "../live/route";
import { resourcesByKind } from "../live/tables";
import type { ResourceRow, SuiteRow } from "../wire/schema";
import { isUsable, type Kind, type Status, TRAITS } from "../wire/words";
import { Button } from "./Button";
import type { CardProps, Tone } from "./Card";
import type { Filter } from "./Collection";
import { firstError } from "./Problems";
import { Prose } from "./Prose";

const TONES: Record<Status, Tone> = {
  on: "good",
  "on-demand": "good",
  manual: "good",
  off: "idle",
  "suite-off": "idle",
  "file-off": "idle",
  shadowed: "warn",
  unapproved: "warn",
  untrusted: "warn",
  "left-out": "idle",
  "suite-left-out": "idle",
  invalid: "bad",
};

/** A hook that is on does not look healthy while it fails, or does less than its file says. */
function standingOf(row: ResourceRow): Pick<CardProps, "tone" | "state"> {
  if (row.kind === "hooks" && isUsable(row) && row.problems.length > 0)
    return { tone: firstError(row.problems) ? "bad" : "warn", state: t().statuses.invalid };
  return { tone: TONES[row.standing], state: t().statuses[row.standing] };
}

const isOff = (row: ResourceRow) => row.standing.endsWith("off");
export const titleOf = (row: Pick<ResourceRow, "kind" | "name">) =>
  row.kind === "commands" ? `/${row.name}` : row.name;

export function onDemandFilter(kind: Kind | "suites"): Filter<ResourceRow | SuiteRow>[] {
  const test = (row: ResourceRow | SuiteRow) => row.table === "resources" && row.standing === "on-demand";
  return kind !== "suites" && TRAITS[kind].canBeOnDemand ? [{ id: "on-demand", label: t().budget.onDemand, test }] : [];
}

export function filtersFor(kind: Kind): Filter<ResourceRow>[] {
  const owners: ResourceRow["owner"][] = TRAITS[kind].comesFromHarness
    ? ["user", "suite", "harness"]
    : ["user", "suite"];
  if (resourcesByKind.value[kind].some(({ owner }) => owner === "project")) owners.push("project");
  const filters: Filter<ResourceRow>[] = owners.map((id) => ({
    id,
    label: t().owners[id],
    test: (row) => row.owner === id,
  }));
  return [...filters, ...onDemandFilter(kind), { id: "off", label: t().statuses.off, test: isOff }];
}

export function cardOf(row: ResourceRow): CardProps {
  const error = firstError(row.problems);
  return {
    name: titleOf(row),
    href: hrefOf({ item: row.id }),
    tag: t().owners[row.owner],
    ...standingOf(row),
    description: error ? t().problem(error).message : <Description of={row} />,
    // A suite's own name says more than its source's, and the card has room for one.
    origin: [row.owner === "suite" ? row.origin.replace(/.*\/(?!@)/, "") : row.origin, row.usage && lastUse(row.usage)]
      .filter(Boolean)
      .join(" · "),
    cost: error ? "" : tokenCost(row.tokens),
  };
}

export function EditButton({ row, dialog = "edit" }: { row: ResourceRow; dialog?: string }) {
  return (
    <Button look="quiet" aria-label={t().editOf(row.name)} onClick={() => navigate({ item: row.id, dialog })}>
      {t().edit}
    </Button>
  );
}

/** Shows where a resource comes from. A suite's name leads to that suite. */
export function Origin({ row: { owner, origin } }: { row: ResourceRow }) {
  if (owner !== "suite") return `${t().owners[owner]} · ${origin}`;
  return <a href={hrefOf({ view: "library", tab: "market", item: origin })}>{origin}</a>;
}

/** Describes a document in prose, and anything else by what it runs or reaches. */
export function Description({ of: { kind, description } }: { of: Pick<ResourceRow, "kind" | "description"> }) {
  return TRAITS[kind].runsCode ? <code>{description}</code> : <Prose text={description} />;
}
