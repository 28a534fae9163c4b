/** Where this page is running. */

/** The daemon serves the page at its root. Any other path is the harness's proxy, which adds the token for us. */
export const isProxied = location.pathname !== "/";

/** Set when the page is in a frame of the harness's page. */
export const frame = window.parent === window ? null : new URLSearchParams(location.search).get("place");

/** Relative, so that it holds under any prefix. */
export const apiAddress = (route: string) => new URL(`api/agent-plugins/${route}`, location.href);
