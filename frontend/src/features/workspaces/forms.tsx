/** Holds the forms and the question that several parts of the Workspaces view share. */

import { t } from "../../i18n";
import { change } from "../../live/changes";
import type { CreatePreset, WorkspaceView } from "../../wire/schema";
import { type Question, ShortForm } from "./ShortForm";

export function AddFolder() {
  const words = t().workspaces;
  return (
    <ShortForm
      title={words.addFolder}
      verb={t().market.add}
      questions={[{ name: "workspace", label: t().market.folder, hint: words.folderHint }]}
      submit={([workspace = ""], refused) => change("workspaces/add", { workspace }, refused)}
      shows={([path]) => path}
    />
  );
}

/** Creates a preset. With no `from`, its text may also be pasted. */
export function NewPreset({ title, from }: { title?: string; from?: CreatePreset }) {
  const words = t().workspaces;
  const text = { name: "text", label: words.pasted, hint: words.pastedHint, rows: 6 };
  return (
    <ShortForm
      title={title ?? words.newPreset}
      questions={[{ name: "name", label: t().name }, ...(from ? [] : [text])]}
      submit={([name, pasted], refused) =>
        change("presets/create", { ...from, name: name || null, text: pasted || null }, refused)
      }
      shows={([name]) => name}
    />
  );
}

export function workspaceQuestion(workspaces: WorkspaceView[]): Question {
  const options = workspaces
    .filter(({ gone }) => !gone)
    .map(({ path, title }) => ({ value: path, label: `${title} · ${path}` }));
  return {
    name: "workspace",
    label: t().workspaces.workspace,
    options,
    hint: options.length === 0 ? t().workspaces.emptyHint : undefined,
  };
}
