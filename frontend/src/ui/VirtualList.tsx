import "./VirtualList.css";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { type Layout, windowOf } from "./windowing";

interface Props<Row> {
  rows: Row[];
  layout: Layout;
  /** A new identity makes this another list, which starts at its top. */
  identity?: string;
  children(row: Row): ComponentChildren;
}

export function VirtualList<Row extends { id: string }>({ rows, layout, identity, children }: Props<Row>) {
  const scroller = useRef<HTMLDivElement>(null);
  const [viewport, setViewport] = useState({ width: 0, height: 0, top: 0 });

  function measure(): void {
    const box = scroller.current;
    if (!box) return;
    setViewport({ width: box.firstElementChild?.clientWidth ?? 0, height: box.clientHeight, top: box.scrollTop });
  }

  useLayoutEffect(() => {
    const observer = new ResizeObserver(measure);
    if (scroller.current) observer.observe(scroller.current);
    return () => observer.disconnect();
  }, []);
  useLayoutEffect(() => {
    scroller.current?.scrollTo(0, 0);
    measure();
  }, [identity]);

  const { columns, height, gap, start, end, above, whole } = windowOf(rows.length, layout, viewport);
  const style = {
    gridTemplateColumns: `repeat(${columns}, 1fr)`,
    gridAutoRows: `${height}px`,
    gap: `${gap}px`,
    paddingTop: `${above}px`,
    height: `${whole}px`,
  };
  return (
    <div class="virtual-list" ref={scroller} onScroll={measure}>
      <ul data-layout={layout} style={style}>
        {rows.slice(start, end).map((row, index) => (
          <li key={row.id} aria-posinset={start + index + 1} aria-setsize={rows.length}>
            {children(row)}
          </li>
        ))}
      </ul>
    </div>
  );
}
