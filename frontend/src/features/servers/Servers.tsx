import "./Servers.css";
import { signal } from "@preact/signals";
import { t } from "../../i18n";
import { route } from "../../live/route";
import { resourcesByKind, tables } from "../../live/tables";
import type { CardProps } from "../../ui/Card";
import { Collection, EVERYTHING } from "../../ui/Collection";
import { Gone } from "../../ui/Gone";
import { healthOf } from "../../ui/health";
import { NoResources } from "../../ui/NoResources";
import { firstError } from "../../ui/Problems";
import { cardOf, EditButton, filtersFor } from "../../ui/resources";
import type { ResourceRow } from "../../wire/schema";
import { Editor } from "./Editor";
import { ServerDetail } from "./ServerDetail";

const narrowing = signal(EVERYTHING);

export function Servers() {
  const rows = resourcesByKind.value.mcp;
  const { item, dialog } = route.value;
  const row = item ? tables.resources.value.get(item) : undefined;
  return (
    <>
      <Collection
        kind="mcp"
        rows={rows}
        narrowing={narrowing}
        searchLabel={t().servers.search}
        filters={filtersFor("mcp")}
        card={serverCard}
        empty={<NoResources kind="mcp" hint={t().servers.emptyHint} />}
      />
      {dialog === "add" && <Editor />}
      {item && dialog === "edit" && <Editor key={item} id={item} />}
      {item && !dialog && (row ? <ServerDetail key={item} row={row} /> : <Gone id={item} />)}
    </>
  );
}

function serverCard(row: ResourceRow): CardProps {
  const { tone, state, facts } = healthOf(row);
  const error = firstError(row.problems);
  return {
    ...cardOf(row),
    tone,
    state,
    description: (
      <>
        <code class="server-line clipped">{row.description}</code>
        <span class="server-line clipped" data-bad={tone === "bad"}>
          {error ? t().problem(error).message : facts.join(" · ")}
        </span>
      </>
    ),
    actions: row.owner !== "project" && <EditButton row={row} />,
  };
}
