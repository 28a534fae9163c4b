import "./Collection.css";
import type { Signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { t } from "../i18n";
import { layout, textView } from "../live/preferences";
import { canTranslate } from "../live/translation";
import type { ResourceRow, SetEnabled, SuiteRow } from "../wire/schema";
import { BulkBar } from "./BulkBar";
import { Button } from "./Button";
import { Card, type CardProps } from "./Card";
import { Empty } from "./Empty";
import { Segmented } from "./Segmented";
import { Switch } from "./Switch";
import { useFound } from "./useFound";
import { VirtualList } from "./VirtualList";

export interface Filter<Row> {
  id: string;
  label: string;
  test(row: Row): boolean;
}

/** A tab's search and filter. The tab keeps it, so that it is still there on coming back. */
export interface Narrowing {
  query: string;
  filter: string;
  /** The choice made in the tab's `extra` control. */
  extra: string;
}

export const EVERYTHING: Narrowing = { query: "", filter: "all", extra: "" };

interface Props<Row> {
  kind: SetEnabled["kind"];
  rows: Row[];
  narrowing: Signal<Narrowing>;
  /** In place of the order of relevance. */
  order?(a: Row, b: Row): number;
  searchLabel: string;
  filters: Filter<Row>[];
  /** One more control for the toolbar, given the rows that search and filter leave. */
  extra?(matching: Row[]): ComponentChildren;
  /** What that control leaves. */
  within?(row: Row): boolean;
  card(row: Row): CardProps;
}

const isSwitchable = (row: ResourceRow | SuiteRow) => (row.table === "suites" ? row.installed : row.switchable);

/** A toolbar over a list of cards. Every tab of the Library is one of these. */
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
      <input type="checkbox" aria-label={t().select(row.name)} checked={selected.has(row.id)} onChange={toggle} />
    );
    return <Card {...base} control={<Switch row={row} />} actions={[base.actions, box]} />;
  }

  return (
    <>
      <div class="toolbar">
        <SearchBox label={searchLabel} value={query} onInput={(typed) => narrow({ query: typed })} />
        <Segmented
          label={t().filter}
          options={filters.map(({ id, label, test }) => ({ value: id, label, count: candidates.filter(test).length }))}
          value={filter.id}
          onChange={(id) => narrow({ filter: id })}
        />
        {extra?.(found.filter(filter.test))}
        {canTranslate.value && (
          <Segmented
            label={t().settings.textView}
            options={(["original", "translated", "both"] as const).map((value) => ({
              value,
              label: t().settings.textViews[value],
            }))}
            value={textView.value}
            onChange={(chosen) => {
              textView.value = chosen;
            }}
          />
        )}
        <Segmented
          label={t().layout}
          options={(["grid", "list"] as const).map((value) => ({ value, label: t().layouts[value] }))}
          value={layout.value}
          onChange={(chosen) => {
            layout.value = chosen;
          }}
        />
      </div>
      {shown.length > 0 ? (
        <VirtualList rows={shown} layout={layout.value} identity={`${filter.id} ${query}`}>
          {cardOf}
        </VirtualList>
      ) : (
        <Empty title={t().noMatch}>
          <Button onClick={() => narrow(EVERYTHING)}>{t().clearFilters}</Button>
        </Empty>
      )}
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
    </>
  );
}

function SearchBox({ label, value, onInput }: { label: string; value: string; onInput(value: string): void }) {
  const input = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    const focusOnSlash = (event: KeyboardEvent) => {
      const isTyping = (event.target as Element).matches("dialog *, input:not([type=checkbox]), select");
      if (event.key !== "/" || isTyping || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      input.current?.focus();
    };
    addEventListener("keydown", focusOnSlash);
    return () => removeEventListener("keydown", focusOnSlash);
  }, []);
  return (
    <input
      ref={input}
      type="search"
      aria-label={label}
      placeholder={label}
      spellcheck={false}
      value={value}
      onInput={(event) => onInput(event.currentTarget.value)}
    />
  );
}
