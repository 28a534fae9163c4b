import { computed, signal } from "@preact/signals";
import { t } from "../../i18n";
import { change } from "../../live/changes";
import { hrefOf, navigate, route } from "../../live/route";
import { tables } from "../../live/tables";
import { Button } from "../../ui/Button";
import { Collection, EVERYTHING } from "../../ui/Collection";
import { Empty } from "../../ui/Empty";
import { lazily } from "../../ui/lazily";
import type { SuiteRow } from "../../wire/schema";
import { AddSource } from "./AddSource";
import { suiteCard } from "./suiteCard";

const Sources = lazily(async () => (await import("./Sources")).Sources);
const SuiteDetail = lazily(async () => (await import("./SuiteDetail")).SuiteDetail);
const Update = lazily(async () => (await import("./Update")).Update);

const suites = computed(() => [...tables.suites.value.values()]);
const narrowing = signal(EVERYTHING);

const SUGGESTED = [
  "anthropics/claude-plugins-official",
  "anthropics/knowledge-work-plugins",
  "wshobson/agents",
  "github/awesome-copilot",
  "obra/superpowers",
];
const sizeOf = ({ counts }: SuiteRow) => Object.values(counts).reduce((sum, count) => sum + count);
const ORDERS = {
  relevance: () => 0,
  installed: (a: SuiteRow, b: SuiteRow) => Number(b.installed) - Number(a.installed),
  size: (a: SuiteRow, b: SuiteRow) => sizeOf(b) - sizeOf(a),
  cost: (a: SuiteRow, b: SuiteRow) => b.tokens - a.tokens,
};
const order = signal<keyof typeof ORDERS>("relevance");

export function MarketActions() {
  const sources = [...tables.sources.value.values()];
  const hasProblems = sources.some(({ problems }) => problems.length > 0);
  const refreshAll = () => Promise.all(sources.map(({ id }) => change("sources/refresh", { id })));
  return (
    <>
      {sources.length > 0 && (
        <>
          <Button onClick={() => navigate({ dialog: "sources" })}>
            {t().market.sources}
            {hasProblems && " ⚠"}
          </Button>
          <Button onClick={refreshAll}>{t().refresh}</Button>
        </>
      )}
      <AddButton />
    </>
  );
}

export function Market() {
  const { item, dialog } = route.value;
  const words = t().market;
  const source = tables.sources.value.has(narrowing.value.extra) ? narrowing.value.extra : "";
  return (
    <>
      <Collection
        kind="suites"
        rows={suites.value}
        order={ORDERS[order.value]}
        narrowing={narrowing}
        searchLabel={words.search}
        filters={[
          { id: "installed", label: words.installed, test: (row) => row.installed },
          { id: "available", label: words.notInstalled, test: (row) => !row.installed },
          { id: "update", label: words.updates, test: (row) => row.update },
        ]}
        extra={(matching) => (
          <>
            <SourceFilter rows={matching} value={source} />
            <Order />
          </>
        )}
        within={(row) => !source || row.source === source}
        card={suiteCard}
        empty={<NoSuites />}
      />
      {item && !dialog && <SuiteDetail key={item} id={item} />}
      {item && dialog === "update" && <Update key={item} id={item} />}
      {dialog === "add" && <AddSource given={item} />}
      {dialog === "sources" && <Sources />}
    </>
  );
}

function NoSuites() {
  const words = t().market;
  return (
    <Empty title={tables.sources.value.size > 0 ? words.noSuites : words.empty} hint={words.emptyHint}>
      <AddButton />
      <p class="muted">{words.suggested}</p>
      {SUGGESTED.map((location) => (
        <a key={location} href={hrefOf({ dialog: "add", item: location })}>
          {location}
        </a>
      ))}
    </Empty>
  );
}

function AddButton() {
  return (
    <Button look="primary" onClick={() => navigate({ dialog: "add" })}>
      {t().market.addSource}
    </Button>
  );
}

function Order() {
  const words = t().market;
  return (
    <select
      aria-label={words.order}
      value={order.value}
      onChange={(event) => {
        order.value = event.currentTarget.value as keyof typeof ORDERS;
      }}
    >
      {Object.entries(words.orders).map(([value, label]) => (
        <option key={value} value={value}>
          {label}
        </option>
      ))}
    </select>
  );
}

function SourceFilter({ rows, value }: { rows: SuiteRow[]; value: string }) {
  return (
    <select
      aria-label={t().market.source}
      value={value}
      onChange={(event) => {
        narrowing.value = { ...narrowing.value, extra: event.currentTarget.value };
      }}
    >
      <option value="">{t().market.allSources}</option>
      {[...tables.sources.value.keys()].map((id) => (
        <option key={id} value={id}>
          {id} {rows.filter((row) => row.source === id).length}
        </option>
      ))}
    </select>
  );
}
