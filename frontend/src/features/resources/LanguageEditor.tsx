import { Fragment } from "preact";
import { useState } from "preact/hooks";
import { t } from "../../i18n";
import { get, type Refused } from "../../live/api";
import { change } from "../../live/changes";
import { daemon, tables } from "../../live/tables";
import { useCall } from "../../live/useCall";
import { DeleteServer } from "../../ui/DeleteServer";
import { Editing } from "../../ui/Editing";
import { Field } from "../../ui/Field";
import { JsonEditor } from "../../ui/JsonEditor";
import { parsed, soleServer } from "../../ui/json";
import { NotationSwitch } from "../../ui/NotationSwitch";
import { ReadOnce } from "../../ui/ReadOnce";
import { usePastes } from "../../ui/usePastes";
import { useValues } from "../../ui/useValues";
import type { LanguageServerConfig } from "../../wire/schema";
import { FIELDS, NOTATIONS, type Notation, PAIRS, textsOf, typedOver, withPasted, withTyped } from "./languageDraft";

export function LanguageEditor({ id }: { id?: string }) {
  const load = () => get("server-config", { kind: "lsp", ...(id ? { id } : { create: true }) });
  return (
    <ReadOnce title={t().edit} load={load}>
      {(given) => given.kind === "lsp" && <Form given={given} />}
    </ReadOnce>
  );
}

function Form({ given }: { given: LanguageServerConfig }) {
  const words = t().authoring;
  const { id, key, config: stored, revision, overridden } = given;
  const [form, setForm] = useState({ name: key, base: stored, typed: {} as Record<string, string> });
  const [json, setJson] = useState<string>();
  const test = useCall("lsp-servers/test");
  const texts = { ...textsOf(form.base), ...form.typed };
  const pastes = usePastes({
    form: { name: form.name, base: form.base, ...texts },
    isHidden: json !== undefined,
    fill: (shown, name, config) => ({ ...shown, name: shown.name || (name ?? ""), ...withPasted(shown.base, config) }),
    onChange: ({ name, base, ...shown }) => setForm({ name, base, typed: typedOver(base, shown) }),
  });

  const { config: formConfig, invalid } = withTyped(form.base, form.typed);
  const read = json === undefined ? undefined : soleServer(parsed(json), "lspServers");
  const [name, config] = Array.isArray(read) ? read : [form.name, formConfig];
  const faults = { notJson: t().notJson, oneServer: words.oneLanguageServer };
  const unreadable = typeof read === "string" ? faults[read] : id && name !== key ? t().servers.fixedName : undefined;
  const isBlocked = Boolean(unreadable) || invalid.length > 0 || pastes.isReading;
  const values = useValues({ kind: "lsp", id, config });
  const isSuites = id !== null && tables.resources.value.get(id)?.owner === "suite";

  const [isAsking, setAsking] = useState(false);
  /** A removal can be undone, so it asks first only if there are secrets to offer. */
  async function remove(server: string, refused: (error: Refused) => void): Promise<boolean> {
    const hasSecrets = !isSuites && (await get("credentials/of", { kind: "server", id: server })).secrets.length > 0;
    setAsking(hasSecrets);
    return !hasSecrets && change("lsp-servers/remove", { id: server }, refused);
  }

  function show(view: "form" | "json"): void {
    if (isBlocked) return;
    setForm({ name, base: config, typed: {} });
    setJson(view === "json" ? JSON.stringify({ lspServers: { [name]: config } }, null, 2) : undefined);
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
        value={texts[field]}
        error={invalid.includes(field) ? (notation === PAIRS ? words.notPairs : t().notJson) : undefined}
        refusal={refusal}
        onChange={(text) => setForm({ ...form, typed: { ...form.typed, [field]: text } })}
        onPaste={field === "command" ? pastes.onPaste : undefined}
      />
    );
  };
  return (
    <>
      <Editing
        title={id ? t().editOf(key) : t().resources.create.lsp}
        note={isSuites ? t().servers.savesOverride : words.savesIn(`${daemon.value?.agentsHome}/lsp.json`)}
        isDirty={
          isBlocked ||
          pastes.hasText ||
          values.isDirty ||
          JSON.stringify([name, config]) !== JSON.stringify([key, stored])
        }
        fields={json === undefined ? ["name", ...FIELDS] : []}
        control={<NotationSwitch isJson={json !== undefined} onChange={show} />}
        status={unreadable && <p class="field-error">{unreadable}</p>}
        test={{
          ...test,
          run: isBlocked ? undefined : async () => test.run({ id, config, ...(await values.decided()) }),
          answered: ({ milliseconds }) => words.started(milliseconds),
        }}
        save={
          name && !isBlocked
            ? async (refused) =>
                id
                  ? change(
                      "server-config/save",
                      { kind: "lsp", id, config, revision, ...(await values.decided()) },
                      refused,
                    )
                  : change("lsp-servers/add", { name, config, ...(await values.decided()) }, refused)
            : undefined
        }
        remove={
          id && (overridden || !isSuites)
            ? {
                label: isSuites ? words.dropOverride : t().delete,
                run: (refused) => remove(id, refused),
              }
            : undefined
        }
      >
        {(refusal) =>
          json === undefined ? (
            <>
              <Field
                name="name"
                label={t().name}
                value={name}
                disabled={id !== null}
                autofocus={id === null}
                refusal={refusal}
                onChange={(typed) => setForm({ ...form, name: typed })}
              />
              {FIELDS.flatMap((field) => [
                fieldOf(field, refusal),
                ...pastes.beside(field),
                field === "env" && <Fragment key="values">{values.fields}</Fragment>,
              ])}
            </>
          ) : (
            <>
              <JsonEditor value={json} onChange={setJson} />
              {values.fields}
            </>
          )
        }
      </Editing>
      {isAsking && id && <DeleteServer kind="lsp" id={id} name={key} onClose={() => setAsking(false)} />}
    </>
  );
}
