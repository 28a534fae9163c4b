import { useState } from "preact/hooks";
import { t } from "../../i18n";
import { get, type Refused } from "../../live/api";
import { change } from "../../live/changes";
import { navigate } from "../../live/route";
import { daemon, tables } from "../../live/tables";
import { useCall } from "../../live/useCall";
import { useRead } from "../../live/useRead";
import { Button } from "../../ui/Button";
import { Confirm } from "../../ui/Confirm";
import { Dialog } from "../../ui/Dialog";
import { Field } from "../../ui/Field";
import { RefusalBand } from "../../ui/Problems";
import { Segmented } from "../../ui/Segmented";
import { TestResult } from "../../ui/Status";
import type { ServerConfig } from "../../wire/schema";
import { configOf, documentOf, draftOf, faultsOf, fromDocument, policyChange, policyOf, storedPolicy } from "./draft";
import { HarnessPatch } from "./HarnessPatch";
import { ServerForm } from "./ServerForm";

const FORM_FIELDS = ["name", "type", "command", "args", "env", "cwd", "url", "headers"];

const close = () => navigate({});

/** Creates a server when there is no `id`. */
export function Editor({ id }: { id?: string }) {
  const { value, error } = useRead(
    () => get("server-config", { kind: "mcp", ...(id ? { id } : { create: true }) }),
    id,
  );
  // The draft stays with what was first read. A reconnection must neither lose it nor hide a conflict.
  const [stored, setStored] = useState<ServerConfig>();
  if (value?.kind === "mcp" && !stored) setStored(value);
  if (stored) return <Drafting stored={stored} />;
  return error ? (
    <Dialog title={id ?? t().servers.add} size="confirm" onClose={close}>
      <RefusalBand error={error} />
    </Dialog>
  ) : null;
}

function Drafting({ stored }: { stored: ServerConfig }) {
  const words = t().servers;
  const { id } = stored;
  const initial = draftOf(stored.key, stored.config, storedPolicy(stored));
  const [formDraft, setDraft] = useState(initial);
  const [json, setJson] = useState<string>();
  const [refusal, setRefusal] = useState<Refused>();
  const [isHarnessRow, setHarnessRow] = useState(!stored.editable);
  const [asking, setAsking] = useState<"delete" | "patch">();
  const test = useCall("mcp-servers/test");

  const read = json === undefined ? formDraft : fromDocument(json);
  const draft = typeof read === "string" ? formDraft : read;
  const [fault] = Object.values(faultsOf(draft, id === null));
  const unreadable =
    typeof read === "string" ? words[read] : id && draft.name !== stored.key ? words.fixedName : undefined;
  const isBlocked = Boolean(unreadable || fault);
  const [config, policy] = [configOf(draft), policyChange(draft, storedPolicy(stored))];
  const owner = (id && tables.resources.value.get(id)?.owner) || "user";

  function show(view: "form" | "json"): void {
    if (view === "json") setJson(json ?? documentOf(draft));
    else if (!unreadable) {
      setDraft(draft);
      setJson(undefined);
    }
  }

  async function save(): Promise<void> {
    if (isHarnessRow) return setAsking("patch");
    const isSaved = await (id
      ? change("server-config/save", { kind: "mcp", id, config, policy, revision: stored.revision }, setRefusal)
      : change("mcp-servers/add", { name: draft.name, config, policy }, setRefusal));
    if (isSaved) close();
  }

  const complaint = refusal ?? test.error;
  const isBesideItsField = json === undefined && FORM_FIELDS.some((name) => complaint?.blames(name));
  const note = owner === "suite" ? words.savesOverride : words.savesTo(`${daemon.value?.agentsHome}/mcp.json`);
  return (
    <>
      <Dialog
        title={id ? words.editOf(stored.key) : words.add}
        size="editor"
        isDirty={Boolean(unreadable) || documentOf(draft) !== documentOf(initial)}
        onClose={close}
        control={
          <Segmented
            label={t().layout}
            options={(["form", "json"] as const).map((value) => ({ value, label: words.views[value] }))}
            value={json === undefined ? "form" : "json"}
            onChange={show}
          />
        }
        status={
          <>
            {complaint && !isBesideItsField && <RefusalBand error={complaint} />}
            <TestResult {...test} answered={({ tools, milliseconds }) => words.answered(tools, milliseconds)} />
          </>
        }
        note={isHarnessRow ? undefined : note}
        buttons={(cancel) => (
          <>
            {id && owner === "user" && (
              <Button look="danger" onClick={() => setAsking("delete")}>
                {words.delete}
              </Button>
            )}
            {id && stored.overridden && (
              <Button onClick={async () => (await change("mcp-servers/reset", { id })) && close()}>
                {words.reset}
              </Button>
            )}
            <Button onClick={cancel}>{t().cancel}</Button>
            <Button
              disabled={isBlocked || test.isBusy}
              onClick={() => {
                setRefusal(undefined);
                void test.run({ id, config, policy });
              }}
            >
              {words.test}
            </Button>
            <Button look="primary" disabled={isBlocked} onClick={save}>
              {isHarnessRow ? words.review : words.save}
            </Button>
          </>
        )}
      >
        {json === undefined ? (
          <ServerForm draft={draft} stored={stored} isHarnessRow={isHarnessRow} refusal={complaint} onChange={setDraft}>
            {!id && (
              <label class="row">
                <input
                  type="checkbox"
                  checked={isHarnessRow}
                  onChange={(event) => setHarnessRow(event.currentTarget.checked)}
                />
                {words.asHarnessRow}
              </label>
            )}
          </ServerForm>
        ) : (
          <Field
            name="document"
            label={words.declaration}
            rows={Math.max(14, json.split("\n").length + 1)}
            value={json}
            error={unreadable ?? (fault && words[fault])}
            onChange={setJson}
          />
        )}
      </Dialog>
      {asking === "delete" && id && (
        <Confirm
          title={words.deleteTitle(stored.key)}
          verb={words.delete}
          onConfirm={() => remove(id)}
          onClose={() => setAsking(undefined)}
        >
          <p>{words.deleteNote}</p>
        </Confirm>
      )}
      {asking === "patch" && (
        <HarnessPatch
          request={{
            change: id ? "edit" : "add",
            name: draft.name,
            config: { ...config, toolCallTimeoutMs: policyOf(draft).toolCallTimeoutMs ?? config.toolCallTimeoutMs },
          }}
          onWritten={close}
          onClose={() => setAsking(undefined)}
        />
      )}
    </>
  );
}

async function remove(id: string): Promise<boolean> {
  const isRemoved = await change("mcp-servers/remove", { id });
  if (isRemoved) close();
  return isRemoved;
}
