import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { t } from "../i18n";
import { Button } from "./Button";

const PAGE = 100;

/** Shows rows a page at a time. A virtual list cannot hold rows of uneven height. */
export function Paged<Row>({ rows, children }: { rows: Row[]; children(row: Row): ComponentChildren }) {
  const [count, setCount] = useState(PAGE);
  return (
    <div class="stack">
      {rows.slice(0, count).map(children)}
      {rows.length > count && (
        <Button look="quiet" onClick={() => setCount(count + PAGE)}>
          {t().more(rows.length - count)}
        </Button>
      )}
    </div>
  );
}
