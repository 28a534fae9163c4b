import "./Collection.css";
import type { Signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useMemo, useState } from "preact/hooks";
import { t } from "../i18n";
import { layout } from "../live/preferences";
import type { ResourceRow, SetEnabled, SuiteRow } from "../wire/schema";
import { BulkBar } from "./BulkBar";
import { Button } from "./Button";
import { Card, type CardProps } from "./Card";
import { Empty } from "./Empty";
import { SearchBox } from "./SearchBox";
import { Segmented } from "./Segmented";
import { Switch } from "./Switch";
import { useFound } from "./useFound";
import { ViewSwitches } from "./ViewSwitches";
import { VirtualList } from "./VirtualList";

export interface Filter<Row> {
  id: string;
  label: string;
  test(row: Row): boolean;
}

/** Holds a tab's search and filter. The tab keeps it, so that it is still there on coming back. */
interface Narrowing {
  query: string;
  filter: string;
  /** Holds the choice made in the tab's `extra` control. */
  extra: string;
}

export const EVERYTHING: Narrowing = { query: "", filter: "all", extra: "" };

interface Props<Row> {
  kind: SetEnabled["kind"];
  rows: Row[];
  narrowing: Signal<Narrowing>;
  /** Sorts the rows, in place of the order of relevance. */
  order?(a: Row, b: Row): number;
  searchLabel: string;
  filters: Filter<Row>[];
  /** Draws one more control in the toolbar, given the rows that search and filter leave. */
  extra?(matching: Row[]): ComponentChildren;
  /** Says whether the `extra` control keeps a row. */
  within?(row: Row): boolean;
  card(row: Row): CardProps;
  /** This is shown in place of the toolbar and the list while there are no rows. */
  empty: ComponentChildren;
}

const isSwitchable = (row: ResourceRow | SuiteRow) => (row.table === "suites" ? row.installed : row.switchable);

/** Shows a toolbar over a list of cards, for every tab of the Library. */
export function Collection<Row extends ResourceRow | SuiteRow>(props: Props<Row>) {
  const { kind, rows, narrowing, searchLabel, order, extra, within = () => true, card } = props;
  const { query } = narrowing.value;
  const narrow = (to: Partial<Narrowing>) => {
    narrowing.value = { ...narrowing.value, ...to };
  };
  const [selected, setSelected] = useState<ReadonlySet<string>>(new Set());
  const matches = useFound(kind === "suites" ? "suites/search" : "resources/search", rows, query);
  const found = useMemo(() => (order ? matches.toSorted(order) : matches), [matches, order]);
  const everything: Filter<Row> = { id: "all", label: t().all, test: () => true };
  const filters = [everything, ...props.filters];
  const filter = filters.find(({ id }) => id === narrowing.value.filter) ?? everything;
  const candidates = found.filter(within);
  const shown = candidates.filter(filter.test);

  function cardOf(row: Row) {
    const base = card(row);
    if (!isSwitchable(row)) return <Card {...base} />;
    const toggle = () => {
      const next = new Set(selected);
      if (!next.delete(row.id)) next.add(row.id);
      setSelected(next);
    };
    const box = (
      <input
        type="checkbox"
        aria-label={t().select(row.name)}
        title={t().select(row.name)}
        checked={selected.has(row.id)}
        onChange={toggle}
      />
    );
    return <Card {...base} control={<Switch row={row} />} actions={[base.actions, box]} />;
  }

  if (rows.length === 0) return props.empty;
  return (
    <>
      <div class="toolbar">
        <SearchBox label={searchLabel} value={query} onInput={(typed) => narrow({ query: typed })} />
        <div class="toolbar-filters row">
          <Segmented
            label={t().filter}
            options={Object.fromEntries(
              filters.map(({ id, label, test }) => [id, `${label} ${candidates.filter(test).length}`]),
            )}
            value={filter.id}
            onChange={(id) => narrow({ filter: id })}
          />
          {extra?.(found.filter(filter.test))}
        </div>
        <ViewSwitches />
      </div>
      {/* It is drawn below the list but comes before it, so that the Tab key need not pass every card. */}
      {selected.size > 0 && (
        <BulkBar
          kind={kind}
          offered={shown.filter(isSwitchable).map(({ id }) => id)}
          deferrable={shown
            .filter((row) => isSwitchable(row) && (row.table === "suites" || row.deferrable))
            .map(({ id }) => id)}
          selected={selected}
          onSelect={setSelected}
        />
      )}
      {shown.length > 0 ? (
        <VirtualList rows={shown} layout={layout.value} identity={`${filter.id} ${query}`}>
          {cardOf}
        </VirtualList>
      ) : (
        <Empty title={t().noMatch}>
          <Button onClick={() => narrow(EVERYTHING)}>{t().clearFilters}</Button>
        </Empty>
      )}
    </>
  );
}
