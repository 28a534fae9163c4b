/** How a resource of any kind shows in a list. */

import { t } from "../i18n";
import { lastUse, tokenCost } from "../i18n/phrases";
import { hrefOf, navigate } from "../live/route";
import { resourcesByKind } from "../live/tables";
import type { ResourceRow, SuiteRow } from "../wire/schema";
import type { Kind } from "../wire/words";
import { Button } from "./Button";
import type { CardProps, Tone } from "./Card";
import type { Filter } from "./Collection";
import { firstError } from "./Problems";
import { Prose } from "./Prose";

const TONES: Record<ResourceRow["standing"], Tone> = {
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

const toneOf = (row: ResourceRow) => TONES[row.standing];
const isOff = (row: ResourceRow) => row.standing.endsWith("off");
export const titleOf = (row: ResourceRow) => (row.kind === "commands" ? `/${row.name}` : row.name);

export function onDemandFilter(kind: Kind | "suites"): Filter<ResourceRow | SuiteRow>[] {
  const test = (row: ResourceRow | SuiteRow) => row.table === "resources" && row.standing === "on-demand";
  return ["skills", "personas", "mcp"].includes(kind) ? [{ id: "on-demand", label: t().budget.onDemand, test }] : [];
}

export function filtersFor(kind: Kind): Filter<ResourceRow>[] {
  const owners: ResourceRow["owner"][] =
    kind === "skills" || kind === "mcp" ? ["user", "suite", "harness"] : ["user", "suite"];
  if (resourcesByKind.value[kind].some(({ owner }) => owner === "project")) owners.push("project");
  const filters: Filter<ResourceRow>[] = owners.map((id) => ({
    id,
    label: t().owners[id],
    test: (row) => row.owner === id,
  }));
  return [...filters, ...onDemandFilter(kind), { id: "off", label: t().standings.off, test: isOff }];
}

export function cardOf(row: ResourceRow): CardProps {
  const error = firstError(row.problems);
  const isEndpoint = row.kind === "mcp" || row.kind === "lsp" || row.kind === "hooks";
  const description = isEndpoint ? <code>{row.description}</code> : <Prose text={row.description} />;
  return {
    name: titleOf(row),
    href: hrefOf({ item: row.id }),
    tag: t().owners[row.owner],
    tone: toneOf(row),
    state: t().standings[row.standing],
    description: error ? t().problem(error).message : description,
    // A suite's own name says more than its source's, and the card has room for one.
    origin: [row.owner === "suite" ? row.origin.replace(/.*\/(?!@)/, "") : row.origin, row.usage && lastUse(row.usage)]
      .filter(Boolean)
      .join(" · "),
    cost: error ? "" : tokenCost(row.tokens),
  };
}

export function EditButton({ row }: { row: ResourceRow }) {
  return (
    <Button
      look="quiet"
      aria-label={t().servers.editOf(row.name)}
      onClick={() => navigate({ item: row.id, dialog: "edit" })}
    >
      {t().servers.edit}
    </Button>
  );
}
