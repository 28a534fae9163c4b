/** Finds the rows that have every word of a query, those that have them in their name first. */

interface Searchable {
  name: string;
  description: string;
  origin?: string;
  keywords?: string[];
}

/** Caches each row's folded text. Rows are replaced and never changed, so each is folded once. */
const folded = new WeakMap<Searchable, { name: string; all: string }>();

export function search<Row extends Searchable>(rows: Row[], query: string): Row[] {
  const words = fold(query).split(/\s+/).filter(Boolean);
  if (words.length === 0) return rows;
  const byName: Row[] = [];
  const others: Row[] = [];
  for (const row of rows) {
    const { name, all } = textOf(row);
    if (words.every((word) => all.includes(word)))
      (words.every((word) => name.includes(word)) ? byName : others).push(row);
  }
  return byName.concat(others);
}

function textOf(row: Searchable) {
  let text = folded.get(row);
  if (!text) {
    text = { name: fold(row.name), all: fold([row.name, row.description, row.origin, row.keywords].join(" ")) };
    folded.set(row, text);
  }
  return text;
}

/** Folds case and width, because a Chinese keyboard types full-width Latin letters. */
const fold = (text: string) => text.normalize("NFKC").toLowerCase();
