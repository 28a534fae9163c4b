/**
 * Gives a browser a token of ours at the moment it logs in to the harness.
 *
 * The harness's own cookie is not enough for us: it is signed with a key that lies in `$DSH_HOME`, where a sandboxed
 * model can read it. The address that `dsh web` prints holds a secret that is on no disk, so we go by that instead.
 */
import { createHash } from "node:crypto";
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import type { IncomingMessage, OutgoingHttpHeaders, ServerResponse } from "node:http";
import type { Home } from "./home";
import { safely } from "./safely";

/** As long as the harness's own login lasts by default. */
const LOGIN_SECONDS = 30 * 24 * 60 * 60;
const REQUEST_STARTED = "http.server.request.start";

export function joinLogins(home: Home): () => void {
  const onRequest = (event: unknown) =>
    safely("join the harness's login", () => {
      const { request, response } = event as { request: IncomingMessage; response: ServerResponse };
      if (request.url?.startsWith("/?") && request.url.includes("token=")) addCookie(response, home);
    });
  subscribe(REQUEST_STARTED, onRequest);
  return () => unsubscribe(REQUEST_STARTED, onRequest);
}

export function tokenOf(request: IncomingMessage, home: Home): string | undefined {
  return request.headers.cookie?.match(new RegExp(`(?:^|; *)${cookieName(home)}=([0-9a-f]+)`))?.[1];
}

/** The harness sets its cookie only when the address's secret is right, so its verdict is ours. */
function addCookie(response: ServerResponse, home: Home): void {
  const writeHead = response.writeHead.bind(response) as (...parts: unknown[]) => ServerResponse;
  response.writeHead = (status: number, ...rest: unknown[]) => {
    const headers = rest[0] as OutgoingHttpHeaders | undefined;
    // The harness's compression, when it is on, has moved the headers onto the response by now.
    const theirs = headers?.["set-cookie"] ?? response.getHeader("set-cookie");
    if (typeof theirs === "string" && theirs.startsWith("dsh-auth-")) {
      safely("add our cookie", () => {
        const token = home.issueToken(LOGIN_SECONDS, { once: false, pid: null });
        const attributes = `Path=/; Max-Age=${LOGIN_SECONDS}; HttpOnly; SameSite=Strict`;
        const ours = `${cookieName(home)}=${token}; ${attributes}${/; *Secure/i.test(theirs) ? "; Secure" : ""}`;
        rest[0] = { ...headers, "set-cookie": [theirs, ours] };
      });
    }
    return writeHead(status, ...rest);
  };
}

/** Cookies ignore ports, and two harnesses on one host may have different homes. */
function cookieName(home: Home): string {
  return `dsh-loadout-${createHash("sha256").update(home.root).digest("hex").slice(0, 12)}`;
}
