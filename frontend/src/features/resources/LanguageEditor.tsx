import { useState } from "preact/hooks";
import { t } from "../../i18n";
import { get, type Refused } from "../../live/api";
import { change } from "../../live/changes";
import { daemon, tables } from "../../live/tables";
import { useCall } from "../../live/useCall";
import { useRead } from "../../live/useRead";
import { Button } from "../../ui/Button";
import { Field } from "../../ui/Field";
import { isObject, parsed } from "../../ui/json";
import { RefusalBand } from "../../ui/Problems";
import { pastedServer } from "../../ui/pasting";
import { Segmented } from "../../ui/Segmented";
import { TestResult } from "../../ui/Status";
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

/** Only what was typed in is read back, so every other key stays as it is. */
function withTyped(base: Json, typed: Record<string, string>) {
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

function fromDocument(text: string): [name: string, config: Json] | "notJson" | "oneServer" {
  const document = parsed(text);
  if (!isObject(document)) return "notJson";
  const [server, ...others] = Object.entries(isObject(document.lspServers) ? document.lspServers : {});
  return server && others.length === 0 && isObject(server[1]) ? [server[0], server[1]] : "oneServer";
}

function Form({ given }: { given: LanguageServerConfig }) {
  const words = t().authoring;
  const [{ id, key, config: stored, revision, overridden }] = useState(given);
  const [form, setForm] = useState({ name: key, base: stored, typed: {} as Record<string, string> });
  const [json, setJson] = useState<string>();
  const test = useCall("lsp-servers/test");

  const { config: formConfig, invalid } = withTyped(form.base, form.typed);
  const read = json === undefined ? undefined : fromDocument(json);
  const [name, config] = Array.isArray(read) ? read : [form.name, formConfig];
  const faults = { notJson: words.notJson, oneServer: words.oneLanguageServer };
  const unreadable = typeof read === "string" ? faults[read] : id && name !== key ? t().servers.fixedName : undefined;
  const isBlocked = Boolean(unreadable) || invalid.length > 0;
  const isSuites = id !== null && tables.resources.value.get(id)?.owner === "suite";

  function show(view: "form" | "json"): void {
    if (isBlocked) return;
    setForm({ name, base: config, typed: {} });
    setJson(view === "json" ? JSON.stringify({ lspServers: { [name]: config } }, null, 2) : undefined);
  }

  function paste(event: ClipboardEvent): void {
    const pasted = pastedServer(event.clipboardData?.getData("text") ?? "");
    if (!pasted) return;
    event.preventDefault();
    setForm({ name: name || (pasted.name ?? ""), base: { ...config, args: undefined, ...pasted.config }, typed: {} });
  }

  const fieldOf = (field: (typeof FIELDS)[number], refusal?: Refused) => {
    const notation: Notation = NOTATIONS[field];
    return (
      <Field
        key={field}
        name={field}
        label={words[field]}
        rows={notation.rows}
        placeholder={field === "extensionToLanguage" ? ".py=python" : undefined}
        value={form.typed[field] ?? (form.base[field] === undefined ? "" : notation.write(form.base[field]))}
        error={invalid.includes(field) ? (notation === PAIRS ? words.notPairs : words.notJson) : undefined}
        refusal={refusal}
        onChange={(text) => setForm({ ...form, typed: { ...form.typed, [field]: text } })}
        onPaste={field === "command" ? paste : undefined}
      />
    );
  };
  return (
    <Editing
      title={id ? t().servers.editOf(key) : words.create.lsp}
      note={isSuites ? t().servers.savesOverride : words.savesIn(`${daemon.value?.agentsHome}/lsp.json`)}
      isDirty={isBlocked || JSON.stringify([name, config]) !== JSON.stringify([key, stored])}
      fields={json === undefined ? ["name", ...FIELDS] : []}
      control={
        <Segmented
          label={t().layout}
          options={(["form", "json"] as const).map((value) => ({ value, label: t().servers.views[value] }))}
          value={json === undefined ? "form" : "json"}
          onChange={show}
        />
      }
      status={
        test.error ? (
          <RefusalBand error={test.error} />
        ) : (
          <TestResult {...test} answered={(probe) => words.started(probe.milliseconds)} />
        )
      }
      extra={
        <Button disabled={isBlocked || test.isBusy} onClick={() => test.run({ id, config })}>
          {t().servers.test}
        </Button>
      }
      save={
        name && !isBlocked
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
      {(refusal) =>
        json === undefined ? (
          <>
            <Field
              name="name"
              label={t().servers.name}
              value={name}
              disabled={id !== null}
              refusal={refusal}
              onChange={(typed) => setForm({ ...form, name: typed })}
            />
            {FIELDS.map((field) => fieldOf(field, refusal))}
          </>
        ) : (
          <Field
            name="document"
            label={t().servers.declaration}
            rows={Math.max(14, json.split("\n").length + 1)}
            value={json}
            error={unreadable}
            onChange={setJson}
          />
        )
      }
    </Editing>
  );
}
