import { t } from "../../i18n";
import { contentsOf, tokenCost } from "../../i18n/phrases";
import { hrefOf } from "../../live/route";
import { tables } from "../../live/tables";
import type { CardProps } from "../../ui/Card";
import { healthOf } from "../../ui/health";
import { Prose } from "../../ui/Prose";
import { cardOf } from "../../ui/resources";
import type { ResourceRow, SuiteRow } from "../../wire/schema";
import { isUsable } from "../../wire/words";

/** Returns a row's card as a scope or a preset leaves it. */
export function cardHere(row: ResourceRow | SuiteRow): CardProps {
  if (row.table === "resources") {
    const card = cardOf(row);
    if (isUsable(row) && row.service?.health === "failed") return { ...card, ...healthOf(row) };
    if (row.standing === "on-demand" && !row.onDemand) return { ...card, state: t().budget.everywhere };
    return row.standing === "off" ? { ...card, state: t().workspaces.offEverywhere } : card;
  }
  const state = !tables.suites.value.get(row.id)?.enabled
    ? t().workspaces.offEverywhere
    : !row.enabled && t().statuses["left-out"];
  return {
    name: row.name,
    href: hrefOf({ item: row.id }),
    tone: state ? "idle" : "good",
    state: state || t().statuses.on,
    description: row.description ? <Prose text={row.description} /> : contentsOf(row.counts),
    origin: row.source,
    cost: tokenCost(row.tokens),
  };
}
