import "../../ui/Preview.css";
import { markdownLanguage } from "@codemirror/lang-markdown";
import { yamlFrontmatter } from "@codemirror/lang-yaml";
import { useEffect, useState } from "preact/hooks";
import { t } from "../../i18n";
import { ask, get } from "../../live/api";
import { change } from "../../live/changes";
import { daemon } from "../../live/tables";
import { CodeEditor } from "../../ui/CodeEditor";
import { Editing } from "../../ui/Editing";
import { Field } from "../../ui/Field";
import { renderMarkdown } from "../../ui/markdown";
import { firstError, Problems } from "../../ui/Problems";
import { ReadOnce } from "../../ui/ReadOnce";
import { Segmented } from "../../ui/Segmented";
import type { Draft, Problem, ResourceRow, SaveDocument } from "../../wire/schema";
import { keyOf, splitDraft, withKey } from "./frontmatter";
import { RouteFields } from "./RouteFields";

const MARKDOWN = yamlFrontmatter({ content: markdownLanguage });
const PAUSE_MS = 150;
const BLANK: Draft = { text: "---\ndescription: \n---\n\n", revision: "" };

interface Props {
  kind: SaveDocument["kind"];
  row?: ResourceRow;
  isCopy: boolean;
}

export function DocumentEditor(props: Props) {
  const id = props.row?.id;
  return (
    <ReadOnce title={t().edit} load={async () => (id ? get("documents/draft", { id }) : BLANK)}>
      {(draft) => <Form {...props} draft={draft} />}
    </ReadOnce>
  );
}

function Form({ kind, isCopy, draft, ...given }: Props & { draft: Draft }) {
  const words = t().authoring;
  const [row] = useState(given.row);
  const id = isCopy ? undefined : row?.id;
  const named = (text: string, name: string) =>
    kind !== "commands" || keyOf(text, "name") ? withKey(text, "name", name) : text;
  const ownName = row?.id.replace(/.*\//, "") ?? "";
  const [name, setName] = useState(isCopy ? `my-${ownName}` : ownName);
  const [text, setText] = useState(isCopy ? named(draft.text, name) : draft.text);
  const [view, setView] = useState<"source" | "preview">("source");
  const [problems, setProblems] = useState<Problem[]>([]);
  useEffect(() => {
    let isWanted = true;
    const check = () =>
      ask("documents/check", { kind, name, text }).then(
        (found) => isWanted && setProblems(found),
        () => {},
      );
    const timer = name ? setTimeout(check, PAUSE_MS) : undefined;
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [name, text]);
  const body = { kind, name, text, id, revision: id && draft.revision, copyOf: isCopy ? row?.id : undefined };
  const { frontmatter, body: prose } = splitDraft(text);
  return (
    <Editing
      title={id ? t().editOf(ownName) : t().resources.create[kind]}
      note={words.savesIn(daemon.value?.agentsHome ?? "")}
      isDirty={text !== draft.text}
      fields={["name"]}
      save={name && !firstError(problems) ? (refused) => change("documents/save", body, refused) : undefined}
      remove={id ? { label: t().delete, run: (refused) => change("documents/delete", { id }, refused) } : undefined}
      status={problems.length > 0 && <Problems problems={problems.slice(0, 2)} />}
      control={
        <Segmented
          label={t().view}
          options={{ source: words.source, preview: words.preview }}
          value={view}
          onChange={(chosen) => setView(chosen)}
        />
      }
    >
      {(refusal) => (
        <>
          <div class="field-row">
            <Field
              name="name"
              label={t().name}
              value={name}
              refusal={refusal}
              autofocus={!id}
              onChange={(typed) => {
                setName(typed);
                setText(named(text, typed));
              }}
            />
            {kind === "commands" && (
              <Field
                name="hint"
                label={words.hint}
                value={keyOf(text, "argument-hint")}
                onChange={(hint) => setText(withKey(text, "argument-hint", hint))}
              />
            )}
          </div>
          {kind === "personas" && (
            <RouteFields
              route={{
                provider: keyOf(text, "provider"),
                model: keyOf(text, "model"),
                effort: keyOf(text, "reasoning_effort"),
              }}
              onChange={({ provider, model, effort }) =>
                setText(
                  withKey(withKey(withKey(text, "provider", provider), "model", model), "reasoning_effort", effort),
                )
              }
            />
          )}
          <CodeEditor
            label={words.source}
            language={MARKDOWN}
            isHidden={view !== "source"}
            value={text}
            onChange={setText}
          />
          {view === "preview" && (
            <>
              {frontmatter && <pre>{frontmatter}</pre>}
              <div class="markdown" ref={(holder) => holder?.replaceChildren(renderMarkdown(prose))} />
            </>
          )}
        </>
      )}
    </Editing>
  );
}
