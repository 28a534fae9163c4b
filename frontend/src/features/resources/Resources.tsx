import { signal } from "@preact/signals";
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
import { type Kind, perKind } from "../../wire/words";

/** Where the user writes their own, in their agents folder. */
const PLACES: Record<Exclude<Kind, "mcp">, string> = {
  skills: "skills",
  commands: "commands",
  personas: "agents",
  lsp: "lsp.json",
  hooks: "hooks.json",
};

const narrowings = perKind(() => signal(EVERYTHING));

const ResourceDetail = lazily(async () => (await import("./ResourceDetail")).ResourceDetail);
const DocumentEditor = lazily(async () => (await import("./DocumentEditor")).DocumentEditor);
const HookEditor = lazily(async () => (await import("./HookEditor")).HookEditor);
const LanguageEditor = lazily(async () => (await import("./LanguageEditor")).LanguageEditor);
const RouteEditor = lazily(async () => (await import("./RouteEditor")).RouteEditor);

export function ResourceActions({ kind }: { kind: Kind }) {
  return (
    <>
      <Button onClick={async () => (await change("resources/refresh", {})) && notify("reread")}>{t().refresh}</Button>
      <CreateButton kind={kind} />
    </>
  );
}

function Editor({ kind, id, dialog }: { kind: Exclude<Kind, "mcp">; id?: string; dialog: string }) {
  const isCopy = dialog === "copy";
  if (id && dialog === "route") return <RouteEditor id={id} />;
  if (kind === "hooks") return <HookEditor id={id} isCopy={isCopy} />;
  if (kind === "lsp") return <LanguageEditor id={id} />;
  return <DocumentEditor kind={kind} row={id ? tables.resources.value.get(id) : undefined} isCopy={isCopy} />;
}

function cardWithEdit(row: ResourceRow): CardProps {
  const isEditable = row.owner === "user" || (row.kind === "lsp" && row.owner === "suite");
  // A persona that is not the user's own can still be given another model.
  const isRoutable = row.kind === "personas" && row.standing !== "invalid";
  const actions = isEditable ? <EditButton row={row} /> : isRoutable && <EditButton row={row} dialog="route" />;
  const { tone, state } = healthOf(row);
  return { ...cardOf(row), tone, state, actions };
}

export function Resources({ kind }: { kind: Exclude<Kind, "mcp"> }) {
  const words = t().resources;
  const rows = resourcesByKind.value[kind];
  const { item, dialog } = route.value;
  return (
    <>
      <Collection
        kind={kind}
        rows={rows}
        narrowing={narrowings[kind]}
        searchLabel={words.search(words.plurals[kind])}
        filters={filtersFor(kind)}
        card={cardWithEdit}
        empty={<NoResources kind={kind} hint={words.emptyHint(`${daemon.value?.agentsHome}/${PLACES[kind]}`)} />}
      />
      {item && !dialog && <ResourceDetail key={item} id={item} />}
      {dialog && dialog !== "import" && <Editor key={`${dialog} ${item}`} kind={kind} id={item} dialog={dialog} />}
    </>
  );
}
