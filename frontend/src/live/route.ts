/** Gives every view and detail its own address, in the fragment: `#/library/skills?item=<id>`. */
import { signal } from "@preact/signals";
import { KINDS } from "../wire/words";
import { frame } from "./place";

export const TABS = ["market", ...KINDS] as const;
export const VIEWS = ["library", "workspaces", "activity", "settings"] as const;

export interface Route {
  view: (typeof VIEWS)[number];
  tab: (typeof TABS)[number];
  /** Names the workspace or preset on show in Workspaces. */
  of?: string;
  /** Names the row whose detail is open. */
  item?: string;
  dialog?: string;
}

export const route = signal(parse(location.hash));

/** Returns the address of a route. What is not given stays as it is, except that details and dialogs close. */
export function hrefOf(to: Partial<Route>): string {
  const { view = route.value.view, tab = route.value.tab, item, dialog } = to;
  const of = view === "workspaces" && (to.of ?? route.value.of);
  const query = new URLSearchParams({ ...(of && { of }), ...(item && { item }), ...(dialog && { dialog }) }).toString();
  return `#/${view === "library" || view === "workspaces" ? `${view}/${tab}` : view}${query && `?${query}`}`;
}

export function navigate(to: Partial<Route> | string): void {
  const href = typeof to === "string" ? to : hrefOf(to);
  // A frame shares the harness's history, whose Back button should not walk through our views.
  history[frame ? "replaceState" : "pushState"](null, "", href);
  route.value = parse(href);
}

export const closeDialog = () => navigate({});

function parse(hash: string): Route {
  const [path = "", query] = hash.split("?");
  const [, view, tab] = path.split("/");
  const parameters = new URLSearchParams(query);
  return {
    view: VIEWS.find((known) => known === view) ?? "library",
    tab: TABS.find((known) => known === tab) ?? "market",
    of: parameters.get("of") ?? undefined,
    item: parameters.get("item") ?? undefined,
    dialog: parameters.get("dialog") ?? undefined,
  };
}

let leaveHandler: (() => void) | undefined;

/** Makes the browser's Back and Forward buttons call `onLeave` and stay on the page, until the result is called. */
export function holdRoute(onLeave: () => void): () => void {
  leaveHandler = onLeave;
  return () => {
    if (leaveHandler === onLeave) leaveHandler = undefined;
  };
}

addEventListener("hashchange", ({ oldURL }) => {
  if (leaveHandler) {
    history.pushState(null, "", oldURL);
    leaveHandler();
  } else route.value = parse(location.hash);
});

addEventListener("click", (event) => {
  const href = (event.target as Element).closest("a")?.getAttribute("href");
  if (!href?.startsWith("#/") || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  navigate(href);
});
