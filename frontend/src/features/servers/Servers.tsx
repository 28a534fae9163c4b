import "./Servers.css";
import { signal } from "@preact/signals";
import { t } from "../../i18n";
import { navigate, route } from "../../live/route";
import { resourcesByKind, tables } from "../../live/tables";
import { Button } from "../../ui/Button";
import type { CardProps } from "../../ui/Card";
import { Collection, EVERYTHING } from "../../ui/Collection";
import { Empty, ImportLink } from "../../ui/Empty";
import { Gone } from "../../ui/Gone";
import { healthOf } from "../../ui/health";
import { firstError } from "../../ui/Problems";
import { cardOf, EditButton, filtersFor } from "../../ui/resources";
import type { ResourceRow } from "../../wire/schema";
import { Editor } from "./Editor";
import { ServerDetail } from "./ServerDetail";

const narrowing = signal(EVERYTHING);

export function ServerActions() {
  return (
    <Button look="primary" onClick={() => navigate({ dialog: "add" })}>
      {t().servers.add}
    </Button>
  );
}

export function Servers() {
  const rows = resourcesByKind.value.mcp;
  const { item, dialog } = route.value;
  const row = item ? tables.resources.value.get(item) : undefined;
  return (
    <>
      {rows.length === 0 ? (
        <Empty title={t().resources.empty(t().resources.plurals.mcp)} hint={t().servers.emptyHint}>
          <ServerActions />
          <ImportLink />
        </Empty>
      ) : (
        <Collection
          kind="mcp"
          rows={rows}
          narrowing={narrowing}
          searchLabel={t().servers.search}
          filters={filtersFor("mcp")}
          card={serverCard}
        />
      )}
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
