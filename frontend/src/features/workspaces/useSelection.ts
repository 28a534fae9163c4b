/** Gives the Library's rows as one scope or preset leaves them. */
import { useMemo } from "preact/hooks";
import { get } from "../../live/api";
import type { Target } from "../../live/selection";
import { daemon, tables } from "../../live/tables";
import { useRead } from "../../live/useRead";
import type { ResourceRow, SelectionView, SuiteRow } from "../../wire/schema";
import { type Kind, perKind } from "../../wire/words";

export type Part = Kind | "suites";

interface Selected {
  view: SelectionView;
  off: ReadonlySet<string>;
  suites: SuiteRow[];
  resources: Record<Kind, ResourceRow[]>;
}

/** Returns a value that changes whenever anything that a loadout depends on may have changed. */
export function useLoadoutVersion(...more: unknown[]): unknown {
  const inputs = [tables.resources.value, tables.suites.value, daemon.value?.selections, ...more];
  return useMemo(() => ({}), inputs);
}

export function useSelection(target: Target) {
  const { value, error } = useRead(() => get("selection", target), useLoadoutVersion());
  // Rows are laid over only when an answer comes, so that a row and what is said of it are of the same moment.
  return { selected: useMemo(() => value && withSelection(value), [value]), error };
}

function withSelection(view: SelectionView): Selected {
  const [off, own, onDemand] = [new Set(view.off), new Set(view.own), new Set(view.onDemand)];
  const resources = perKind((): ResourceRow[] => []);
  for (const row of tables.resources.value.values()) {
    if (row.owner === "project" && !own.has(row.id)) continue;
    const status = view.standings[row.id] ?? row.standing;
    const switchable = status !== "invalid" && status !== "shadowed";
    resources[row.kind].push({
      ...row,
      standing: status,
      switchable,
      enabled: !off.has(row.id),
      onDemand: onDemand.has(row.id),
    });
  }
  const installed = [...tables.suites.value.values()].filter((row) => row.installed);
  return { view, off, resources, suites: installed.map((row) => ({ ...row, enabled: !off.has(row.id) })) };
}

export const rowsOf = ({ suites, resources }: Selected, part: Part): (ResourceRow | SuiteRow)[] =>
  part === "suites" ? suites : resources[part];

export const isSwitchableHere = (row: ResourceRow | SuiteRow) => row.table === "suites" || row.switchable;
