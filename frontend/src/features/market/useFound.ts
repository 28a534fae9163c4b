import { useEffect, useMemo, useState } from "preact/hooks";
import { get } from "../../live/api";
import { search } from "../../ui/search";
import type { SuiteRow } from "../../wire/schema";

const PAUSE_MS = 80;

/** What the page can match shows at once. The daemon then adds what is inside suites, and what was mistyped. */
export function useFound(rows: SuiteRow[], query: string): SuiteRow[] {
  const [answer, setAnswer] = useState({ query: "", ids: [] as string[] });
  useEffect(() => {
    if (!query.trim()) return;
    const ask = () =>
      get("suites/search", { text: query }).then(
        (ids) => setAnswer({ query, ids }),
        () => {},
      );
    const timer = setTimeout(ask, PAUSE_MS);
    return () => clearTimeout(timer);
  }, [query, rows.length]);
  return useMemo(() => {
    const byId = new Map(rows.map((row) => [row.id, row]));
    const more = answer.query === query ? answer.ids.flatMap((id) => byId.get(id) ?? []) : [];
    return [...new Set([...search(rows, query), ...more])];
  }, [rows, query, answer]);
}
