/**
 * Gives a browser a token of ours at the moment it logs in to the harness.
 *
 * The harness's cookie is not enough for us: it is signed with a key that lies in `$DSH_HOME`, where a sandboxed
 * model can read it. The address that `dsh web` prints holds a secret that is on no disk, so we go by that instead.
 */
import { createHash } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { addCookieAtLogin, type Dispose } from "./adapter";
import type { Home } from "./home";

/** Our token lasts as long as the harness's login does by default. */
const LOGIN_SECONDS = 30 * 24 * 60 * 60;

export function issueTokensAtLogin(home: Home): Dispose {
  return addCookieAtLogin((isSecure) => {
    const token = home.issueToken(LOGIN_SECONDS, { once: false, pid: null });
    const attributes = `Path=/; Max-Age=${LOGIN_SECONDS}; HttpOnly; SameSite=Strict`;
    return `${cookieName(home)}=${token}; ${attributes}${isSecure ? "; Secure" : ""}`;
  });
}

export function tokenOf(request: IncomingMessage, home: Home): string | undefined {
  return request.headers.cookie?.match(new RegExp(`(?:^|; *)${cookieName(home)}=([0-9a-f]+)`))?.[1];
}

/** Names the cookie after the home: cookies ignore ports, and two harnesses on one host may have different homes. */
function cookieName(home: Home): string {
  return `dsh-loadout-${createHash("sha256").update(home.root).digest("hex").slice(0, 12)}`;
}
