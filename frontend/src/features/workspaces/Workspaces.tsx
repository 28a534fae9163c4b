import "./Workspaces.css";
import { t } from "../../i18n";
import { shortCount } from "../../i18n/phrases";
import { get } from "../../live/api";
import { hrefOf, navigate, route } from "../../live/route";
import { useRead } from "../../live/useRead";
import { Button } from "../../ui/Button";
import { Empty } from "../../ui/Empty";
import { RefusalBand } from "../../ui/Problems";
import { View } from "../../ui/View";
import { AddFolder, NewPreset } from "./forms";
import { GonePane } from "./GonePane";
import { PresetPane } from "./PresetPane";
import { useLoadoutVersion } from "./useSelection";
import { WorkspacePane } from "./WorkspacePane";

export function Workspaces() {
  const words = t().workspaces;
  const { value: overview, error } = useRead(() => get("workspaces", undefined), useLoadoutVersion());
  if (!overview) return error ? <RefusalBand error={error} /> : null;
  const { workspaces, presets } = overview;
  const { of, dialog } = route.value;
  const all = [...workspaces, ...presets];
  // A folder's id changes when the harness adopts it, and a new preset is known only by its name.
  const current =
    all.find((item) => item.id === of) ?? all.find((item) => ("path" in item ? item.path : item.name) === of) ?? all[0];
  const link = (id: string, label: string, note: string, title?: string) => (
    <a
      key={id}
      class="row"
      href={hrefOf({ of: id })}
      title={title}
      aria-current={id === current?.id ? "page" : undefined}
    >
      <span class="grows clipped">{label}</span> <small>{note}</small>
    </a>
  );
  return (
    <div class="workspaces">
      <nav aria-label={t().views.workspaces}>
        <div>
          {workspaces.map(({ id, title, path, gone, tokens }) =>
            link(id, title, gone ? words.gone : `≈${shortCount(tokens)}`, path),
          )}
          <Button look="quiet" onClick={() => navigate({ dialog: "add" })}>
            {words.addFolder}
          </Button>
        </div>
        <div>
          <h2>{words.presets}</h2>
          {presets.map(({ id, name, tokens }) => link(id, name, `≈${shortCount(tokens)}`))}
          <Button look="quiet" onClick={() => navigate({ dialog: "new" })}>
            {words.newPreset}
          </Button>
        </div>
      </nav>
      {!current ? (
        <View title={t().views.workspaces}>
          <Empty title={words.empty} hint={words.emptyHint}>
            <Button look="primary" onClick={() => navigate({ dialog: "add" })}>
              {words.addFolder}
            </Button>
          </Empty>
        </View>
      ) : "name" in current ? (
        <PresetPane key={current.id} preset={current} overview={overview} />
      ) : current.gone ? (
        <GonePane key={current.id} workspace={current} overview={overview} />
      ) : (
        <WorkspacePane key={current.path} workspace={current} overview={overview} />
      )}
      {dialog === "add" && <AddFolder />}
      {dialog === "new" && <NewPreset />}
    </div>
  );
}
