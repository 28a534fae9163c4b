/** Says where this page is running. */

/** The daemon serves the page at its root. Any other path is the harness's proxy, which adds the token for us. */
export const isProxied = location.pathname !== "/";

const query = new URLSearchParams(location.search);

/** Names the page's place in the harness's page, and is null outside a frame. */
export const frame = window.parent === window ? null : query.get("place");

/** Holds the workspace and the session in the composer's dialog, and is false elsewhere. */
export const composer = frame === "composer" && {
  workspace: query.get("workspace") ?? "",
  session: query.get("session") ?? "",
};

/** Returns a route's address. The address is relative, so that it holds under any prefix. */
export const apiAddress = (route: string) => new URL(`api/agent-plugins/${route}`, location.href);
