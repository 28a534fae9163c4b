import { useState } from "preact/hooks";
import { t } from "../../i18n";
import { change } from "../../live/changes";
import { navigate, route } from "../../live/route";
import { Button } from "../../ui/Button";
import { Confirm } from "../../ui/Confirm";
import { Facts } from "../../ui/Facts";
import { Band, Problems } from "../../ui/Problems";
import { View } from "../../ui/View";
import type { Overview, WorkspaceView } from "../../wire/schema";
import { Explanation } from "./Explanation";
import { NewPreset, ShortForm, workspaceQuestion } from "./forms";
import { SelectionEditor } from "./SelectionEditor";
import { DriftBand, Share, Sync } from "./Team";
import { Trust } from "./Trust";

interface Props {
  workspace: WorkspaceView;
  overview: Overview;
}

const FULL_ACCESS = "danger-full-access";

export function WorkspacePane({ workspace, overview }: Props) {
  const words = t().workspaces;
  const { dialog } = route.value;
  const target = { workspace: workspace.path };
  const actions = (
    <>
      <Button onClick={() => navigate({ dialog: "explain" })}>{words.explain}</Button>
      <Button onClick={() => navigate({ dialog: "save" })}>{words.saveAsPreset}</Button>
      <Button onClick={() => navigate({ dialog: "share" })}>{t().moving.share}</Button>
      {workspace.trusted && (
        <Button onClick={() => change("workspaces/trust", { ...target, trusted: false })}>{words.distrust}</Button>
      )}
      {workspace.removable && <Button onClick={() => change("workspaces/remove", target)}>{words.forget}</Button>}
    </>
  );
  return (
    <View title={workspace.title} actions={actions}>
      {workspace.waiting > 0 && (
        <Band tone="warn">
          <p class="row">
            <span class="grows">{(workspace.trusted ? words.changed : words.waiting)(workspace.waiting)}</span>
            <Button look="primary" onClick={() => navigate({ dialog: "trust" })}>
              {words.review}
            </Button>
          </p>
        </Band>
      )}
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

export function GonePane({ workspace: { id, title, path, rule }, overview }: Props) {
  const words = t().workspaces;
  const actions = (
    <>
      <Button onClick={() => navigate({ dialog: "move" })}>{words.move}</Button>
      <Button onClick={() => change("rules/clear", { id })}>{words.clearRule}</Button>
    </>
  );
  return (
    <View title={title} actions={actions}>
      <Band tone="warn">{words.goneNote}</Band>
      <Facts
        facts={[
          [t().market.folder, path],
          [words.agentPreset, rule?.agentPreset],
          [words.permissionPreset, rule?.permissionPreset],
        ]}
      />
      {route.value.dialog === "move" && (
        <ShortForm
          title={words.move}
          note={rule?.permissionPreset === FULL_ACCESS ? words.fullAccessNote : undefined}
          questions={[workspaceQuestion(overview.workspaces)]}
          submit={([workspace = ""], refused) =>
            change("rules/set", { workspace, replaces: id, confirmed: true }, refused)
          }
          shows={([to]) => to}
        />
      )}
    </View>
  );
}

function Rule({ workspace: { path: workspace, rule }, overview }: Props) {
  const words = t().workspaces;
  const [isAsking, setAsking] = useState(false);
  const select = (field: "agentPreset" | "permissionPreset") => {
    const chosen = rule?.[field] ?? "";
    const offered = overview[`${field}s`];
    const options = [{ id: "", name: words.inherit }, ...offered];
    if (!options.some(({ id }) => id === chosen)) options.push({ id: chosen, name: chosen });
    function choose({ currentTarget }: { currentTarget: HTMLSelectElement }): void {
      const { value } = currentTarget;
      // It shows only what has been saved.
      currentTarget.value = chosen;
      if (value === FULL_ACCESS) setAsking(true);
      else void change("rules/set", { workspace, [field]: value || null });
    }
    return (
      <select aria-label={words[field]} value={chosen} onChange={choose}>
        {options.map(({ id, name }) => (
          <option key={id} value={id}>
            {words[field]}: {name}
          </option>
        ))}
      </select>
    );
  };
  return (
    <>
      <span class="muted">{words.startWith}</span>
      {select("agentPreset")}
      {select("permissionPreset")}
      {rule && (
        <Button look="quiet" onClick={() => change("rules/clear", { id: rule.id })}>
          {words.clearRule}
        </Button>
      )}
      {isAsking && (
        <Confirm
          title={words.fullAccessTitle}
          verb={words.allow}
          onClose={() => setAsking(false)}
          onConfirm={() => change("rules/set", { workspace, permissionPreset: FULL_ACCESS, confirmed: true })}
        >
          <p>{words.fullAccessNote}</p>
        </Confirm>
      )}
    </>
  );
}
