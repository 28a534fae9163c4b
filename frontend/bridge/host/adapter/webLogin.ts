/** Notices a browser logging in to the harness with the address that `dsh web` prints. */
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import type { IncomingMessage, OutgoingHttpHeaders, ServerResponse } from "node:http";
import { safely } from "../safely";
import type { Dispose } from "./lifetime";

const REQUEST_STARTED = "http.server.request.start";

/** Returns the value of a Set-Cookie header. `isSecure` says whether the harness's cookie is for HTTPS only. */
type MakeCookie = (isSecure: boolean) => string;

/** Sets a cookie of ours in the response to each successful login. */
export function addCookieAtLogin(makeCookie: MakeCookie): Dispose {
  const onRequest = (event: unknown) =>
    safely("join the harness's login", () => {
      const { request, response } = event as { request: IncomingMessage; response: ServerResponse };
      if (request.url?.startsWith("/?") && request.url.includes("token=")) addCookie(response, makeCookie);
    });
  subscribe(REQUEST_STARTED, onRequest);
  return () => unsubscribe(REQUEST_STARTED, onRequest);
}

/** Adds our cookie only beside the harness's, which it sets only when the secret in the address is right. */
function addCookie(response: ServerResponse, makeCookie: MakeCookie): void {
  const writeHead = response.writeHead.bind(response) as (...parts: unknown[]) => ServerResponse;
  response.writeHead = (status: number, ...rest: unknown[]) => {
    const headers = rest[0] as OutgoingHttpHeaders | undefined;
    // The harness's compression, when it is on, has moved the headers onto the response by now.
    const theirs = headers?.["set-cookie"] ?? response.getHeader("set-cookie");
    if (typeof theirs === "string" && theirs.startsWith("dsh-auth-")) {
      safely("add our cookie", () => {
        rest[0] = { ...headers, "set-cookie": [theirs, makeCookie(/; *Secure/i.test(theirs))] };
      });
    }
    return writeHead(status, ...rest);
  };
}
