import { useState } from "preact/hooks";
import { t } from "../../i18n";
import { get, type Refused } from "../../live/api";
import { change } from "../../live/changes";
import { closeDialog } from "../../live/route";
import { daemon, tables } from "../../live/tables";
import { useCall } from "../../live/useCall";
import { Button } from "../../ui/Button";
import { Checkbox } from "../../ui/Checkbox";
import { DeleteServer } from "../../ui/DeleteServer";
import { Editing } from "../../ui/Editing";
import { JsonEditor } from "../../ui/JsonEditor";
import { NotationSwitch } from "../../ui/NotationSwitch";
import { ReadOnce } from "../../ui/ReadOnce";
import { usePastes } from "../../ui/usePastes";
import { useValues } from "../../ui/useValues";
import type { Choices } from "../../ui/Values";
import type { ServerConfig } from "../../wire/schema";
import {
  configOf,
  type Draft,
  documentOf,
  draftOf,
  faultsOf,
  fromDocument,
  policyChange,
  policyOf,
  storedPolicy,
} from "./draft";
import { HarnessPatch } from "./HarnessPatch";
import { ServerForm } from "./ServerForm";

const FORM_FIELDS = ["name", "type", "command", "args", "env", "cwd", "url", "headers"];

/** Edits an MCP server, or creates one when there is no `id`. */
export function Editor({ id }: { id?: string }) {
  const load = () => get("server-config", { kind: "mcp", ...(id ? { id } : { create: true }) });
  return (
    <ReadOnce title={t().edit} load={load}>
      {(stored) => stored.kind === "mcp" && <DraftEditor stored={stored} />}
    </ReadOnce>
  );
}

function DraftEditor({ stored }: { stored: ServerConfig }) {
  const words = t().servers;
  const { id } = stored;
  const initial = draftOf(stored.key, stored.config, storedPolicy(stored));
  const [formDraft, setDraft] = useState(initial);
  const [json, setJson] = useState<string>();
  const [isHarnessRow, setHarnessRow] = useState(!stored.editable);
  const [asking, setAsking] = useState<"delete" | "patch">();
  const [plain, setPlain] = useState<Choices>({});
  const test = useCall("mcp-servers/test");
  const pastes = usePastes<Draft>({
    form: formDraft,
    isHidden: json !== undefined,
    fill: (form, name, config) => draftOf(form.name || (name ?? ""), config, policyOf(form)),
    onChange: setDraft,
  });

  const read = json === undefined ? formDraft : fromDocument(json);
  const draft = typeof read === "string" ? formDraft : read;
  const [fault] = Object.values(faultsOf(draft, id === null));
  const unreadable =
    typeof read === "string"
      ? { notJson: t().notJson, oneServer: words.oneServer }[read]
      : id && draft.name !== stored.key
        ? words.fixedName
        : undefined;
  const isBlocked = Boolean(unreadable || fault) || pastes.isReading;
  const [config, policy] = [configOf(draft), policyChange(draft, storedPolicy(stored))];
  const values = useValues({ kind: "mcp", id, config }, !isHarnessRow);
  const owner = (id && tables.resources.value.get(id)?.owner) || "user";

  function show(view: "form" | "json"): void {
    if (view === "json") setJson(json ?? documentOf(draft));
    else if (!unreadable) {
      setDraft(draft);
      setJson(undefined);
    }
  }

  async function confirm(step: typeof asking): Promise<boolean> {
    setAsking(step);
    return false;
  }

  async function save(refused: (error: Refused) => void): Promise<boolean> {
    const decided = await values.decided();
    if (isHarnessRow) {
      setPlain(decided.values);
      return confirm("patch");
    }
    return id
      ? change(
          "server-config/save",
          { kind: "mcp", id, config, policy, revision: stored.revision, ...decided },
          refused,
        )
      : change("mcp-servers/add", { name: draft.name, config, policy, ...decided }, refused);
  }

  const jsonError = json !== undefined && (unreadable ?? (fault && words[fault]));
  const note = owner === "suite" ? words.savesOverride : words.savesTo(`${daemon.value?.agentsHome}/mcp.json`);
  return (
    <>
      <Editing
        title={id ? t().editOf(stored.key) : t().resources.create.mcp}
        isDirty={Boolean(unreadable) || pastes.hasText || values.isDirty || documentOf(draft) !== documentOf(initial)}
        fields={json === undefined ? FORM_FIELDS : []}
        control={<NotationSwitch isJson={json !== undefined} onChange={show} />}
        status={jsonError && <p class="field-error">{jsonError}</p>}
        note={isHarnessRow ? words.savesPatch : note}
        test={{
          ...test,
          run: isBlocked ? undefined : async () => test.run({ id, config, policy, ...(await values.decided()) }),
          answered: ({ tools, milliseconds }) => words.answered(tools, milliseconds),
        }}
        remove={id && owner === "user" ? { label: t().delete, run: () => confirm("delete") } : undefined}
        extra={
          id &&
          stored.overridden && (
            <Button onClick={async () => (await change("mcp-servers/reset", { id })) && closeDialog()}>
              {words.reset}
            </Button>
          )
        }
        save={isBlocked ? undefined : save}
        saveLabel={isHarnessRow ? words.review : undefined}
      >
        {(refusal) =>
          json === undefined ? (
            <ServerForm
              draft={draft}
              stored={stored}
              isHarnessRow={isHarnessRow}
              refusal={refusal}
              pastes={pastes}
              values={values.fields}
              onChange={setDraft}
            >
              {!id && <Checkbox label={words.asHarnessRow} isOn={isHarnessRow} onChange={setHarnessRow} />}
            </ServerForm>
          ) : (
            <>
              <JsonEditor value={json} onChange={setJson} />
              {values.fields}
            </>
          )
        }
      </Editing>
      {asking === "delete" && id && (
        <DeleteServer kind="mcp" id={id} name={stored.key} onClose={() => setAsking(undefined)} />
      )}
      {asking === "patch" && (
        <HarnessPatch
          request={{
            change: id ? "edit" : "add",
            name: draft.name,
            values: plain,
            config: { ...config, toolCallTimeoutMs: policyOf(draft).toolCallTimeoutMs ?? config.toolCallTimeoutMs },
          }}
          onWritten={closeDialog}
          onClose={() => setAsking(undefined)}
        />
      )}
    </>
  );
}
