import { t } from "../../i18n";
import { get } from "../../live/api";
import { change } from "../../live/changes";
import { navigate, route } from "../../live/route";
import { Button } from "../../ui/Button";
import { TextDialog } from "../../ui/TextDialog";
import { View } from "../../ui/View";
import type { Overview, PresetView } from "../../wire/schema";
import { Explanation } from "./Explanation";
import { NewPreset, workspaceQuestion } from "./forms";
import { SelectionEditor } from "./SelectionEditor";
import { ShortForm } from "./ShortForm";

const DIALOGS = ["explain", "use", "rename", "duplicate", "copy"] as const;

export function PresetPane({ preset: { id, name }, overview }: { preset: PresetView; overview: Overview }) {
  const words = t().workspaces;
  const { dialog } = route.value;
  const target = { preset: id };
  const actions = DIALOGS.map((each) => (
    <Button key={each} onClick={() => navigate({ dialog: each })}>
      {each === "duplicate" ? t().duplicate : words[each]}
    </Button>
  ));
  const remove = (
    <Button key="delete" look="danger" onClick={() => change("presets/delete", { id })}>
      {t().delete}
    </Button>
  );
  return (
    <View title={name} actions={[...actions, remove]}>
      <SelectionEditor target={target} />
      {dialog === "explain" && <Explanation target={target} />}
      {dialog === "duplicate" && <NewPreset title={t().duplicate} from={target} />}
      {dialog === "copy" && (
        <TextDialog title={words.copy} note={words.copyNote} load={() => get("presets/text", target)} />
      )}
      {dialog === "rename" && (
        <ShortForm
          title={words.rename}
          questions={[{ name: "name", label: t().name, initial: name }]}
          submit={([to = ""], refused) => change("presets/rename", { preset: id, name: to }, refused)}
          shows={() => id}
        />
      )}
      {dialog === "use" && (
        <ShortForm
          title={words.use}
          note={words.useNote}
          questions={[workspaceQuestion(overview.workspaces)]}
          submit={([workspace = ""], refused) => change("presets/use", { preset: id, workspace }, refused)}
          shows={([path]) => path}
        />
      )}
    </View>
  );
}
