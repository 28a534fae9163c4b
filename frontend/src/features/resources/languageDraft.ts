import type { Json } from "../../wire/words";

/** Writes a field's value in its box, and reads it back. Reading throws on what is not valid. */
export interface Notation {
  rows?: number;
  write(value: unknown): string;
  read(text: string): unknown;
}

const linesOf = (text: string) => text.split("\n").filter((line) => line.trim());
const JSON_VALUE: Notation = { rows: 3, write: (value) => JSON.stringify(value, null, 2), read: JSON.parse };
export const PAIRS: Notation = {
  rows: 3,
  write: (value) =>
    Object.entries(value ?? {})
      .map(([name, item]) => `${name}=${item}`)
      .join("\n"),
  read: (text) =>
    Object.fromEntries(
      linesOf(text).map((line) => {
        const [, name, value] = line.trim().match(/^([^=:\s]+)\s*[=:]\s*(.+)$/) ?? [];
        if (!name) throw new SyntaxError(line);
        return [name, value];
      }),
    ),
};
export const NOTATIONS = {
  command: { write: String, read: (text) => text.trim() },
  args: { rows: 2, write: (value) => [value].flat().join("\n"), read: linesOf },
  extensionToLanguage: PAIRS,
  env: PAIRS,
  initializationOptions: JSON_VALUE,
  configuration: JSON_VALUE,
} satisfies Record<string, Notation>;
export const FIELDS = Object.keys(NOTATIONS) as (keyof typeof NOTATIONS)[];

type Texts = Record<(typeof FIELDS)[number], string>;

/** Writes each field of a declaration as its box shows it. */
export const textsOf = (config: Json) =>
  Object.fromEntries(
    FIELDS.map((field) => [field, config[field] === undefined ? "" : NOTATIONS[field].write(config[field])]),
  ) as Texts;

/** Returns the texts that differ from what `base` would show. */
export function typedOver(base: Json, texts: Texts): Record<string, string> {
  const written = textsOf(base);
  return Object.fromEntries(
    FIELDS.filter((field) => texts[field] !== written[field]).map((field) => [field, texts[field]]),
  );
}

/** Lays a pasted server over `base`, and returns that with the texts that it sets. Old arguments never stay. */
export function withPasted(base: Json, pasted: Json): { base: Json } & Partial<Texts> {
  const config = { args: undefined, ...pasted };
  const texts = Object.entries(textsOf(config)).filter(([field]) => field in config);
  return { base: { ...base, ...config }, ...Object.fromEntries(texts) };
}

/** Applies the typed texts to `base`. Only those are read back, so every other key stays as it is. */
export function withTyped(base: Json, typed: Record<string, string>) {
  const config: Json = { ...base };
  const invalid = FIELDS.filter((field) => {
    const text = typed[field];
    try {
      if (text !== undefined) config[field] = text.trim() ? NOTATIONS[field].read(text) : undefined;
      return false;
    } catch {
      return true;
    }
  });
  return { config, invalid };
}
