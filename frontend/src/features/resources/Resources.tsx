import { signal } from "@preact/signals";
import type { FunctionComponent } from "preact";
import { t } from "../../i18n";
import { change } from "../../live/changes";
import { notify } from "../../live/notices";
import { route } from "../../live/route";
import { daemon, resourcesByKind, tables } from "../../live/tables";
import { Button } from "../../ui/Button";
import type { CardProps } from "../../ui/Card";
import { Collection, EVERYTHING } from "../../ui/Collection";
import { healthOf } from "../../ui/health";
import { lazily } from "../../ui/lazily";
import { CreateButton, NoResources } from "../../ui/NoResources";
import { cardOf, EditButton, filtersFor } from "../../ui/resources";
import type { ResourceRow } from "../../wire/schema";
import { type DocumentKind, isDocument, type Kind, perKind, TRAITS } from "../../wire/words";

/** MCP servers have a tab of their own. */
type PlainKind = Exclude<Kind, "mcp">;

const narrowings = perKind(() => signal(EVERYTHING));

const ResourceDetail = lazily(async () => (await import("./ResourceDetail")).ResourceDetail);
const DocumentEditor = lazily(async () => (await import("./DocumentEditor")).DocumentEditor);
const HookEditor = lazily(async () => (await import("./HookEditor")).HookEditor);
const LanguageEditor = lazily(async () => (await import("./LanguageEditor")).LanguageEditor);
const RouteEditor = lazily(async () => (await import("./RouteEditor")).RouteEditor);

/** All documents share one editor. Every other kind needs its own. */
const EDITORS: Record<Exclude<PlainKind, DocumentKind>, FunctionComponent<{ id?: string; isCopy: boolean }>> = {
  lsp: LanguageEditor,
  hooks: HookEditor,
};

export function ResourceActions({ kind }: { kind: Kind }) {
  return (
    <>
      <Button onClick={async () => (await change("resources/refresh", {})) && notify("reread")}>{t().refresh}</Button>
      <CreateButton kind={kind} />
    </>
  );
}

function Editor({ kind, id, dialog }: { kind: PlainKind; id?: string; dialog: string }) {
  const isCopy = dialog === "copy";
  if (id && dialog === "route") return <RouteEditor id={id} />;
  if (isDocument(kind)) {
    return <DocumentEditor kind={kind} row={id ? tables.resources.value.get(id) : undefined} isCopy={isCopy} />;
  }
  const OwnEditor = EDITORS[kind];
  return <OwnEditor id={id} isCopy={isCopy} />;
}

function cardWithEdit(row: ResourceRow): CardProps {
  const isEditable = row.owner === "user" || (TRAITS[row.kind].isServer && row.owner === "suite");
  // A persona that is not the user's own can still be given another model.
  const isRoutable = row.kind === "personas" && row.standing !== "invalid";
  const actions = isEditable ? <EditButton row={row} /> : isRoutable && <EditButton row={row} dialog="route" />;
  const { tone, state } = healthOf(row);
  return { ...cardOf(row), tone, state, actions };
}

export function Resources({ kind }: { kind: PlainKind }) {
  const words = t().resources;
  const rows = resourcesByKind.value[kind];
  const { item, dialog } = route.value;
  // Hooks are read from a folder too, but the editor saves them in this file.
  const place = kind === "hooks" ? "hooks.json" : TRAITS[kind].path;
  return (
    <>
      <Collection
        kind={kind}
        rows={rows}
        narrowing={narrowings[kind]}
        searchLabel={words.search(words.plurals[kind])}
        filters={filtersFor(kind)}
        card={cardWithEdit}
        empty={<NoResources kind={kind} hint={words.emptyHint(`${daemon.value?.agentsHome}/${place}`)} />}
      />
      {item && !dialog && <ResourceDetail key={item} id={item} />}
      {dialog && dialog !== "import" && <Editor key={`${dialog} ${item}`} kind={kind} id={item} dialog={dialog} />}
    </>
  );
}
