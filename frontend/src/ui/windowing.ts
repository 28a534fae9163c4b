/** Works out which cards of a long list are worth having in the page. Cards have one height, so it is arithmetic. */

const GEOMETRY = {
  grid: { height: 112, gap: 12, narrowest: 320 },
  list: { height: 58, gap: 6, narrowest: Number.POSITIVE_INFINITY },
};
/** This many rows are kept beyond each edge, so that scrolling and the Tab key always find the next card there. */
const SPARE_ROWS = 3;

export type Layout = keyof typeof GEOMETRY;

interface Viewport {
  width: number;
  height: number;
  top: number;
}

export function windowOf(count: number, layout: Layout, viewport: Viewport) {
  const { height, gap, narrowest } = GEOMETRY[layout];
  const columns = Math.max(1, Math.floor((viewport.width + gap) / (narrowest + gap)));
  const pitch = height + gap;
  const rows = Math.ceil(count / columns);
  const visible = Math.ceil(viewport.height / pitch) + 1;
  // A list that has just shrunk is still scrolled to where it used to reach.
  const top = Math.min(Math.floor(viewport.top / pitch), Math.max(0, rows - visible));
  const first = Math.max(0, top - SPARE_ROWS);
  return {
    columns,
    height,
    gap,
    start: first * columns,
    end: Math.min(count, (top + visible + SPARE_ROWS) * columns),
    above: first * pitch,
    whole: rows * pitch,
  };
}
