/** Holds the daemon's tables as signals, each in the order that it is shown in, so a changed row needs no sort. */
import { batch, computed, type Signal, signal } from "@preact/signals";
import type { Changes, ResourceRow } from "../wire/schema";
import { type PageRow, perKind } from "../wire/words";

type Table<Name> = ReadonlyMap<string, Extract<PageRow, { table: Name }>>;
type Tables = { [Name in PageRow["table"]]: Signal<Table<Name>> };

export const tables: Tables = {
  sources: signal(new Map()),
  suites: signal(new Map()),
  resources: signal(new Map()),
  operations: signal(new Map()),
  harnesses: signal(new Map()),
  daemon: signal(new Map()),
};

/** The daemon's row is undefined until the first snapshot. */
export const daemon = computed(() => tables.daemon.value.get("daemon"));

export const resourcesByKind = computed(() => {
  const groups = perKind((): ResourceRow[] => []);
  for (const row of tables.resources.value.values()) groups[row.kind].push(row);
  return groups;
});

export const runningOperations = computed(() =>
  [...tables.operations.value.values()].filter(({ phase }) => phase === "running"),
);

export function applyChanges({ snapshot, put, drop }: Changes): void {
  batch(() => {
    for (const [name, table] of Object.entries(tables) as [string, Signal<ReadonlyMap<string, PageRow>>][]) {
      const rows = put.filter((row) => row.table === name);
      const gone = drop.filter((key) => key.table === name);
      if (!snapshot && rows.length + gone.length === 0) continue;
      const next = new Map(snapshot ? [] : table.value);
      const isReordered = rows.some((row) => !next.has(row.id) || rank(next.get(row.id) ?? row) !== rank(row));
      for (const { id } of gone) next.delete(id);
      for (const row of rows) next.set(row.id, row);
      table.value = isReordered ? sorted(next) : next;
    }
  });
}

function rank(row: PageRow): string | number {
  if (row.table === "operations") return -Number(row.id);
  return "name" in row ? `${row.name.toLowerCase()} ${row.id}` : row.id;
}

function sorted(rows: Map<string, PageRow>): Map<string, PageRow> {
  const ranked = [...rows.values()].map((row) => ({ row, rank: rank(row) }));
  ranked.sort((a, b) => (a.rank < b.rank ? -1 : 1));
  return new Map(ranked.map(({ row }) => [row.id, row]));
}
