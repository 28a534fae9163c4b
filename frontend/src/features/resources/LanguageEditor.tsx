import { useState } from "preact/hooks";
import { t } from "../../i18n";
import { get } from "../../live/api";
import { change } from "../../live/changes";
import { daemon, tables } from "../../live/tables";
import { useRead } from "../../live/useRead";
import { Field } from "../../ui/Field";
import { RefusalBand } from "../../ui/Problems";
import type { LanguageServerConfig } from "../../wire/schema";
import type { Json } from "../../wire/words";
import { Editing } from "./Editing";

/** How a field's value is written in its box, and read back. Reading throws on what is not valid. */
interface Notation {
  rows?: number;
  write(value: unknown): string;
  read(text: string): unknown;
}

const linesOf = (text: string) => text.split("\n").filter((line) => line.trim());
const JSON_VALUE: Notation = { rows: 3, write: (value) => JSON.stringify(value, null, 2), read: JSON.parse };
const PAIRS: Notation = {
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
const NOTATIONS = {
  command: { write: String, read: (text) => text.trim() },
  args: { rows: 2, write: (value) => [value].flat().join("\n"), read: linesOf },
  extensionToLanguage: PAIRS,
  env: PAIRS,
  initializationOptions: JSON_VALUE,
  configuration: JSON_VALUE,
} satisfies Record<string, Notation>;
const FIELDS = Object.keys(NOTATIONS) as (keyof typeof NOTATIONS)[];

export function LanguageEditor({ id }: { id?: string }) {
  const { value, error } = useRead(
    () => get("server-config", { kind: "lsp", ...(id ? { id } : { create: true }) }),
    id,
  );
  return value?.kind === "lsp" ? <Form given={value} /> : error ? <RefusalBand error={error} /> : null;
}

function Form({ given }: { given: LanguageServerConfig }) {
  const words = t().authoring;
  const [{ id, key, config: stored, revision, overridden }] = useState(given);
  const [name, setName] = useState(key);
  // Only what was typed in is read back, so every other key stays as it is.
  const [typed, setTyped] = useState<Record<string, string>>({});
  const config: Json = { ...stored };
  const invalid = FIELDS.filter((field) => {
    const text = typed[field];
    try {
      if (text !== undefined) config[field] = text.trim() ? NOTATIONS[field].read(text) : undefined;
      return false;
    } catch {
      return true;
    }
  });
  const isSuites = id !== null && tables.resources.value.get(id)?.owner === "suite";
  return (
    <Editing
      title={id ? t().servers.editOf(key) : words.create.lsp}
      note={isSuites ? t().servers.savesOverride : words.savesIn(`${daemon.value?.agentsHome}/lsp.json`)}
      isDirty={Object.keys(typed).length > 0}
      fields={["name", ...FIELDS]}
      save={
        name && invalid.length === 0
          ? (refused) =>
              id
                ? change("server-config/save", { kind: "lsp", id, config, revision }, refused)
                : change("lsp-servers/add", { name, config }, refused)
          : undefined
      }
      remove={
        id && (overridden || !isSuites)
          ? {
              label: isSuites ? words.dropOverride : t().workspaces.delete,
              run: (refused) => change("lsp-servers/remove", { id }, refused),
            }
          : undefined
      }
    >
      {(refusal) => (
        <>
          <Field
            name="name"
            label={t().servers.name}
            value={name}
            disabled={id !== null}
            refusal={refusal}
            onChange={setName}
          />
          {FIELDS.map((field) => {
            const notation: Notation = NOTATIONS[field];
            return (
              <Field
                key={field}
                name={field}
                label={words[field]}
                rows={notation.rows}
                placeholder={field === "extensionToLanguage" ? ".py=python" : undefined}
                value={typed[field] ?? (stored[field] === undefined ? "" : notation.write(stored[field]))}
                error={invalid.includes(field) ? (notation === PAIRS ? words.notPairs : words.notJson) : undefined}
                refusal={refusal}
                onChange={(text) => setTyped({ ...typed, [field]: text })}
              />
            );
          })}
        </>
      )}
    </Editing>
  );
}
