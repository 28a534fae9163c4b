import "./Contents.css";
import { t } from "../../i18n";
import { tokenCost } from "../../i18n/phrases";
import { Disclosure } from "../../ui/Disclosure";
import { Preview } from "../../ui/Preview";
import { firstError, Problems } from "../../ui/Problems";
import { Description, titleOf } from "../../ui/resources";
import { Switch } from "../../ui/Switch";
import type { Content, SuiteDetail, SuiteRow } from "../../wire/schema";
import { KINDS } from "../../wire/words";

export function groupsOf({ contents }: SuiteDetail) {
  const groups = KINDS.map((kind) => ({ kind, items: contents.filter((item) => item.kind === kind) }));
  return groups.filter(({ items }) => items.length > 0);
}

interface Props {
  detail: SuiteDetail;
  /** The live row is newer than the detail's own. */
  row: SuiteRow;
  leftOut: string[];
  onLeaveOut(ids: string[]): void;
}

/** Lists all that a suite brings, by kind. Before an install each part can be left out, and after it each kind. */
export function Contents({ detail, row, leftOut, onLeaveOut }: Props) {
  const box = (label: string, ids: string[]) => {
    const isTaken = ids.some((id) => !leftOut.includes(id));
    const toggle = () =>
      onLeaveOut(isTaken ? [...new Set([...leftOut, ...ids])] : leftOut.filter((id) => !ids.includes(id)));
    return (
      !row.installed && (
        <input type="checkbox" aria-label={t().market.include(label)} checked={isTaken} onChange={toggle} />
      )
    );
  };
  if (detail.contents.length === 0) return <p class="muted">{t().market.nothingInside}</p>;
  return (
    <>
      {groupsOf(detail).map(({ kind, items }) => (
        <section key={kind} class="stack" aria-label={t().tabs[kind]}>
          <h3 class="row">
            {box(
              t().tabs[kind],
              items.map(({ id }) => id),
            )}
            {t().countOf(kind, items.length)}
            <span class="grows" />
            {row.installed && <Switch row={row} only={kind} />}
          </h3>
          <div>
            {items.map((item) => (
              <div key={item.id} class="content">
                {box(item.name, [item.id])}
                <Disclosure summary={<Summary item={item} />}>
                  <Problems problems={item.problems} />
                  <Preview id={item.id} version={detail} />
                </Disclosure>
              </div>
            ))}
          </div>
        </section>
      ))}
    </>
  );
}

function Summary({ item }: { item: Content }) {
  const [problem] = item.problems;
  return (
    <>
      <strong class="clipped">{titleOf(item)}</strong>
      {problem && <span class="dot" data-tone={firstError(item.problems) ? "bad" : "warn"} />}
      <span class="grows clipped muted">{problem ? t().problem(problem).message : <Description of={item} />}</span>
      {item.tokens > 0 && <span class="tag">{tokenCost(item.tokens)}</span>}
    </>
  );
}
