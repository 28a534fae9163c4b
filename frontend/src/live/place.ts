/** Where this page is running. */

/** The daemon serves the page at its root. Any other path is the harness's proxy, which adds the token for us. */
export const isProxied = location.pathname !== "/";

const query = new URLSearchParams(location.search);

/** Set when the page is in a frame of the harness's page. */
export const frame = window.parent === window ? null : query.get("place");

/** Set in the composer's dialog. */
export const composer = frame === "composer" && {
  workspace: query.get("workspace") ?? "",
  session: query.get("session") ?? "",
};

/** Relative, so that it holds under any prefix. */
export const apiAddress = (route: string) => new URL(`api/agent-plugins/${route}`, location.href);
