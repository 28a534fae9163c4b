import { useState } from "preact/hooks";
import { t } from "../../i18n";
import { formatTime, tokenCost } from "../../i18n/phrases";
import { get } from "../../live/api";
import { closeDialog } from "../../live/route";
import type { Target } from "../../live/selection";
import { useRead } from "../../live/useRead";
import { Dialog } from "../../ui/Dialog";
import { Disclosure } from "../../ui/Disclosure";
import { Facts } from "../../ui/Facts";
import { Paged } from "../../ui/Paged";
import { Problems, RefusalBand } from "../../ui/Problems";
import { Segmented } from "../../ui/Segmented";
import type { Excluded, Included } from "../../wire/schema";
import { Listed } from "./Listed";
import { useLoadoutVersion } from "./useSelection";

export function Explanation({ target }: { target: Target }) {
  const words = t().workspaces;
  const version = useLoadoutVersion();
  const { value: loadout, error } = useRead(() => get("explain", target), version);
  const { workspace } = target;
  const { value: sessions = [] } = useRead(async () => (workspace ? get("sessions", { workspace }) : []), version);
  const [shown, show] = useState<"included" | "onDemand" | "excluded" | "sessions">("included");
  const listed = shown === "sessions" ? sessions : loadout?.[shown];
  const parts = {
    included: `${words.included} ${loadout?.included.length ?? ""}`,
    onDemand: `${t().budget.onDemand} ${loadout?.onDemand.length ?? ""}`,
    excluded: `${words.excluded} ${loadout?.excluded.length ?? ""}`,
    ...(workspace && { sessions: `${words.sessions} ${sessions.length}` }),
  } as Record<typeof shown, string>;
  const line = ({ id, name, kind }: Included | Excluded, note: string, end: string) => (
    <Listed key={`${id} ${name}`} name={name} kind={kind} note={note} end={end} />
  );
  return (
    <Dialog title={words.explain} size="detail" onClose={closeDialog}>
      {error && <RefusalBand error={error} />}
      <Facts
        facts={[
          [words.scope, loadout?.scope],
          [t().market.cost, tokenCost(loadout?.tokens ?? 0)],
        ]}
      />
      <Problems problems={loadout?.problems ?? []} />
      <div class="row">
        <Segmented label={words.explain} options={parts} value={shown} onChange={(part) => show(part)} />
      </div>
      {listed?.length === 0 && <p class="muted">{t().none}</p>}
      {(shown === "included" || shown === "onDemand") && (
        <Paged rows={loadout?.[shown].toSorted((a, b) => b.tokens - a.tokens) ?? []}>
          {(item) =>
            line(
              item,
              item.shadows.length > 0 ? words.shadows(item.origin, t().list(item.shadows)) : item.origin,
              tokenCost(item.tokens),
            )
          }
        </Paged>
      )}
      {shown === "excluded" && (
        <Paged rows={loadout?.excluded ?? []}>{(item) => line(item, reasonOf(item), t().owners[item.owner])}</Paged>
      )}
      {shown === "sessions" && (
        <div>
          {sessions.map(({ id, at, cwd, preset, skills, tools }) => (
            <Disclosure key={id} summary={`${formatTime(at)} · ${words.firstRequest(skills.length, tools.length)}`}>
              <Facts
                facts={[
                  [t().market.folder, cwd],
                  [words.preset, preset],
                  [t().tabs.skills, t().list(skills)],
                  [t().servers.toolsTitle, t().list(tools)],
                ]}
              />
            </Disclosure>
          ))}
        </div>
      )}
    </Dialog>
  );
}

/** Says why something is left out, in the page's language. The daemon's `reason` is English. */
function reasonOf({ reason, problem, phrase }: Excluded): string {
  return problem ? t().problem(problem).message : ((phrase && t().phrase(phrase)) ?? reason);
}
