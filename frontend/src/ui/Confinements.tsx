import { useState } from "preact/hooks";
import { t } from "../i18n";
import { get } from "../live/api";
import { change } from "../live/changes";
import { daemon } from "../live/tables";
import { useRead } from "../live/useRead";
import type { Confinement, ResourceRow } from "../wire/schema";
import { Button } from "./Button";
import { Confirm } from "./Confirm";

/** Lists the workspaces whose files a hook or a server runs, each with the way out of the sandbox, or back in. */
export function Confinements({ row: { id, name, standing } }: { row: ResourceRow }) {
  const words = t().servers.sandbox;
  const { value: places } = useRead(() => get("sandbox/resource", { id }), daemon.value?.selections);
  const [asked, setAsked] = useState<Confinement>();
  const set = ({ workspace }: Confinement, letOut: boolean) => change("sandbox/set", { id, workspace, letOut });
  if (!places?.length) return null;
  return (
    <section class="stack" aria-label={words.title}>
      <h3>{words.title}</h3>
      {places.map((place) => (
        <div key={place.workspace} class="row">
          <code class="grows clipped" title={place.workspace}>
            {place.workspace}
          </code>
          <span class="tag">{place.letOut ? words.isLetOut : words.isConfined}</span>
          <Button
            disabled={standing === "unapproved" && !place.letOut}
            onClick={() => (place.letOut ? set(place, false) : setAsked(place))}
          >
            {place.letOut ? words.confine : words.letOut}
          </Button>
        </div>
      ))}
      {asked && (
        <Confirm
          title={words.letOutTitle(name)}
          verb={words.letOut}
          onConfirm={() => set(asked, true)}
          onClose={() => setAsked(undefined)}
        >
          <p>{words.letOutNote}</p>
        </Confirm>
      )}
    </section>
  );
}
