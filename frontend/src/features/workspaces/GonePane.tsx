import { t } from "../../i18n";
import { change } from "../../live/changes";
import { navigate, route } from "../../live/route";
import { Band } from "../../ui/Band";
import { Button } from "../../ui/Button";
import { Facts } from "../../ui/Facts";
import { View } from "../../ui/View";
import type { Overview, WorkspaceView } from "../../wire/schema";
import { workspaceQuestion } from "./forms";
import { FULL_ACCESS } from "./Rule";
import { ShortForm } from "./ShortForm";

interface Props {
  workspace: WorkspaceView;
  overview: Overview;
}

/** Shows a rule whose workspace the harness no longer has. */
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
