import { t } from "../../i18n";
import { change } from "../../live/changes";
import { navigate, route } from "../../live/route";
import { Band } from "../../ui/Band";
import { Button } from "../../ui/Button";
import { Problems } from "../../ui/Problems";
import { View } from "../../ui/View";
import type { Overview, WorkspaceView } from "../../wire/schema";
import { Explanation } from "./Explanation";
import { NewPreset } from "./forms";
import { Rule } from "./Rule";
import { SelectionEditor } from "./SelectionEditor";
import { Share } from "./Share";
import { DriftBand, Sync } from "./Sync";
import { Trust } from "./Trust";

interface Props {
  workspace: WorkspaceView;
  overview: Overview;
}

export function WorkspacePane({ workspace, overview }: Props) {
  const words = t().workspaces;
  const { dialog } = route.value;
  const target = { workspace: workspace.path };
  const actions = (
    <>
      <Button onClick={() => navigate({ dialog: "explain" })}>{words.explain}</Button>
      <Button onClick={() => navigate({ dialog: "save" })}>{words.saveAsPreset}</Button>
      <Button onClick={() => navigate({ dialog: "share" })}>{t().sharing.share}</Button>
      {workspace.trusted && !workspace.trustedAs && (
        <Button onClick={() => change("workspaces/trust", { ...target, trusted: false })}>{words.distrust}</Button>
      )}
      {!workspace.trusted && workspace.waiting === 0 && (
        <Button onClick={() => navigate({ dialog: "trust" })}>{words.trust}</Button>
      )}
      {workspace.removable && <Button onClick={() => change("workspaces/remove", target)}>{words.forget}</Button>}
    </>
  );
  return (
    <View title={workspace.title} subtitle={workspace.path} actions={actions}>
      {workspace.waiting > 0 && (
        <Band
          tone="warn"
          actions={
            <Button look="primary" onClick={() => navigate({ dialog: "trust" })}>
              {t().review}
            </Button>
          }
        >
          {(workspace.trusted ? words.changed : words.waiting)(workspace.waiting)}
        </Band>
      )}
      {workspace.trustedAs && <p class="muted">{words.trustedAs(workspace.trustedAs)}</p>}
      <DriftBand {...target} />
      <Problems problems={workspace.problems} />
      <SelectionEditor target={target}>
        <Rule workspace={workspace} overview={overview} />
      </SelectionEditor>
      {dialog === "explain" && <Explanation target={target} />}
      {dialog === "save" && <NewPreset title={words.saveAsPreset} from={target} />}
      {dialog === "share" && <Share {...target} />}
      {dialog === "sync" && <Sync {...target} />}
      {dialog === "trust" && <Trust workspace={workspace.path} />}
    </View>
  );
}
