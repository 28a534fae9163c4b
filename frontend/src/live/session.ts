/**
 * Holds the page's token, in memory only, because a model can read what a browser stores.
 *
 * A page gets in with the one-time code in its address, with a short-lived reload token that it left for itself, or
 * with the token of another open tab.
 */
import type { RegisterToken } from "../wire/schema";
import { apiAddress, isProxied } from "./place";

/** The key keeps its old text, so that a tab that was open during an upgrade still finds its reload token. */
const RELOAD_TOKEN = "loadout:handover";
const SIBLING_MS = 300;

let token: string | undefined;
let codes = takeCodes();
const siblings = new BroadcastChannel("loadout:token");

export const currentToken = () => token;

export function authorization(): Record<string, string> {
  return token ? { authorization: `Bearer ${token}` } : {};
}

/** Tries every way in. When the daemon cannot be reached, it rejects and keeps its codes. */
export async function signIn(): Promise<void> {
  if (isProxied || token) return;
  codes = [...takeCodes(), ...codes];
  if (await redeem()) return;
  siblings.postMessage("?");
  await new Promise((resolve) => setTimeout(resolve, SIBLING_MS));
  // The reload token may still have been on its way when the reloaded page first tried it.
  if (!token) await redeem();
  codes = [];
}

export function forgetToken(): void {
  token = undefined;
}

async function redeem(): Promise<boolean> {
  for (const code of codes) {
    const fresh = randomToken();
    if ((await register({ token: fresh, purpose: "page" }, code)).ok) {
      token = fresh;
      codes = [];
      return true;
    }
  }
  return false;
}

function takeCodes(): string[] {
  const linked = location.hash.match(/^#code=(\w+)$/)?.[1];
  if (linked) history.replaceState(null, "", location.pathname);
  const left = sessionStorage.getItem(RELOAD_TOKEN);
  sessionStorage.removeItem(RELOAD_TOKEN);
  return [linked, left].filter((code) => typeof code === "string");
}

function register(body: RegisterToken, bearer: string): Promise<Response> {
  const headers = { authorization: `Bearer ${bearer}`, "content-type": "application/json" };
  return fetch(apiAddress("tokens/register"), { method: "POST", headers, body: JSON.stringify(body), keepalive: true });
}

function randomToken(): string {
  return [...crypto.getRandomValues(new Uint8Array(32))].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

siblings.onmessage = ({ data }) => {
  if (data !== "?") token ??= data;
  else if (token) siblings.postMessage(token);
};

addEventListener("pagehide", () => {
  if (!token) return;
  const code = randomToken();
  sessionStorage.setItem(RELOAD_TOKEN, code);
  register({ token: code, purpose: "handover" }, token).catch(() => {});
});
