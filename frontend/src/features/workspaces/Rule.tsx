import { useState } from "preact/hooks";
import { t } from "../../i18n";
import { change } from "../../live/changes";
import { Button } from "../../ui/Button";
import { Confirm } from "../../ui/Confirm";
import type { Overview, WorkspaceView } from "../../wire/schema";

interface Props {
  workspace: WorkspaceView;
  overview: Overview;
}

export const FULL_ACCESS = "danger-full-access";

/** Edits what new sessions in a workspace start with. */
export function Rule({ workspace: { path: workspace, rule }, overview }: Props) {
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
