import { useEffect, useMemo, useState } from "preact/hooks";
import { get } from "../live/api";
import type { ResourceRow, SuiteRow } from "../wire/schema";
import { search } from "./search";

const PAUSE_MS = 80;

/** Searches rows. What the page can match shows at once, and the daemon adds other word forms and what is inside. */
export function useFound<Row extends ResourceRow | SuiteRow>(
  route: "suites/search" | "resources/search",
  rows: Row[],
  query: string,
): Row[] {
  const [answer, setAnswer] = useState({ query: "", ids: [] as string[] });
  useEffect(() => {
    if (!query.trim()) return;
    const ask = () =>
      get(route, { text: query }).then(
        (ids) => setAnswer({ query, ids }),
        () => {},
      );
    const timer = setTimeout(ask, PAUSE_MS);
    return () => clearTimeout(timer);
  }, [query, rows.length]);
  return useMemo(() => {
    const instant = search(rows, query);
    if (!query.trim() || answer.query !== query) return instant;
    const byId = new Map(rows.map((row) => [row.id, row]));
    return [...new Set([...instant, ...answer.ids.flatMap((id) => byId.get(id) ?? [])])];
  }, [rows, query, answer]);
}
