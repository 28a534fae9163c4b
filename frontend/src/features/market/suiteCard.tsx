import { t } from "../../i18n";
import { contentsOf, progressOf, tokenCost } from "../../i18n/phrases";
import { hrefOf, navigate } from "../../live/route";
import { useSlowOperation } from "../../live/useLasting";
import { Button } from "../../ui/Button";
import type { CardProps } from "../../ui/Card";
import { firstError } from "../../ui/Problems";
import { Prose } from "../../ui/Prose";
import type { SuiteRow } from "../../wire/schema";
import { statusOf } from "./suiteStatus";

export function suiteCard(row: SuiteRow): CardProps {
  return {
    ...statusOf(row),
    name: row.name,
    href: hrefOf({ item: row.id }),
    tag: row.version,
    description: <CardText row={row} />,
    origin: [contentsOf(row.counts), row.source].filter(Boolean).join(" · "),
    cost: tokenCost(row.tokens),
    control: row.installable && (
      <Button look="quiet" aria-label={t().market.installOf(row.name)} onClick={() => navigate({ item: row.id })}>
        {t().market.install}
      </Button>
    ),
  };
}

/** Shows how a fetch of the suite is going, or why it cannot be installed, or else its description. */
function CardText({ row }: { row: SuiteRow }) {
  const running = useSlowOperation(({ action, subjects }) => action === "fetch-suite" && subjects[0] === row.id);
  if (running?.progress) return progressOf(running.progress);
  const error = !row.installable && firstError(row.problems);
  return error ? t().problem(error).message : <Prose text={row.description} />;
}
