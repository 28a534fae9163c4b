import { t } from "../../i18n";
import { tokenCost } from "../../i18n/phrases";
import { Disclosure } from "../../ui/Disclosure";
import { Preview } from "../../ui/Preview";
import { Band, firstError, Problems } from "../../ui/Problems";
import type { Content, SuiteDetail } from "../../wire/schema";
import { DELIVERED, KINDS } from "../../wire/words";

export function groupsOf({ contents }: SuiteDetail) {
  const groups = KINDS.map((kind) => ({ kind, items: contents.filter((item) => item.kind === kind) }));
  return groups.filter(({ items }) => items.length > 0);
}

/** All that a suite brings, by kind. Each row opens to the resource's own text. */
export function Contents({ detail }: { detail: SuiteDetail }) {
  if (detail.contents.length === 0) return <p class="muted">{t().market.nothingInside}</p>;
  return (
    <>
      {groupsOf(detail).map(({ kind, items }) => (
        <section key={kind} class="stack" aria-label={t().tabs[kind]}>
          <h3 class="row">
            {t().countOf(kind, items.length)}
            {!DELIVERED.includes(kind) && <span class="tag">{t().standings.listed}</span>}
          </h3>
          <div>
            {items.map((item) => (
              <Disclosure key={item.id} summary={<Summary item={item} />}>
                <Problems problems={item.problems} />
                <Preview id={item.id} version={detail} />
              </Disclosure>
            ))}
          </div>
          {kind === "mcp" && (
            <Band tone="warn">{t().market.serversNote([...new Set(items.flatMap(({ secrets }) => secrets))])}</Band>
          )}
        </section>
      ))}
    </>
  );
}

function Summary({ item }: { item: Content }) {
  const [problem] = item.problems;
  return (
    <>
      <strong class="clipped">{item.kind === "commands" ? `/${item.name}` : item.name}</strong>
      {problem && <span class="dot" data-tone={firstError(item.problems) ? "bad" : "warn"} />}
      <span class="grows clipped muted">{problem ? t().problem(problem).message : item.description}</span>
      {item.tokens > 0 && <span class="tag">{tokenCost(item.tokens)}</span>}
    </>
  );
}
