/**
 * Holds the page's token and key, in memory only, because a model can read what a browser stores.
 *
 * A page gets in with the one-time code in its address, with a short-lived reload token that it left for itself, or
 * with the token of another open tab. A token is sent to whatever has the daemon's port, so it ends with its daemon.
 * The page gets the next by signing its origin and the new daemon's run, with a key that cannot be taken out of it.
 */
import type { RegisterToken } from "../wire/schema";
import { apiAddress, isProxied } from "./place";

/** The key keeps its old text, so that a tab that was open during an upgrade still finds its reload token. */
const RELOAD_TOKEN = "loadout:handover";
const SIBLING_MS = 300;
/** A program that takes the port may never answer. */
const REGISTER_MS = 15_000;
const ECDSA = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };

let token: string | undefined;
let keys: CryptoKeyPair | undefined;
let codes = takeCodes();
const siblings = new BroadcastChannel("loadout:token");

export const currentToken = () => token;

export function authorization(): Record<string, string> {
  return token ? { authorization: `Bearer ${token}` } : {};
}

/** Tries every way in. When the daemon cannot be reached, it rejects and keeps its codes. */
export async function signIn(): Promise<void> {
  if (isProxied || token) return;
  if (await redeemCodes()) return;
  siblings.postMessage("?");
  await new Promise((resolve) => setTimeout(resolve, SIBLING_MS));
  // The reload token may still have been on its way when the reloaded page first tried it.
  await redeemCodes();
  codes = [];
}

/** Gets a new token if this refusal came from a daemon that knows the page's key, and says whether it did. */
export async function renew(refusal: Response): Promise<boolean> {
  const run = refusal.headers.get("www-authenticate")?.match(/run="(\w+)"/)?.[1];
  if (!run || !keys) return false;
  const signature = await crypto.subtle.sign(ECDSA, keys.privateKey, new TextEncoder().encode(`${origin} ${run}`));
  if (await redeem(`${await publicKey()}.${hex(signature)}`)) return true;
  // The key may have expired, and the user pasted a fresh address.
  const isIn = await redeemCodes();
  codes = [];
  return isIn;
}

async function redeemCodes(): Promise<boolean> {
  codes = [...takeCodes(), ...codes];
  for (const code of codes) if (await redeem(code)) return true;
  return false;
}

/** Makes up a new token each time, since one that was refused has been seen by whoever refused it. */
async function redeem(code: string): Promise<boolean> {
  const fresh = randomToken();
  const { ok } = await register({ token: fresh, purpose: "page", key: await publicKey() }, code);
  if (ok) [token, codes] = [fresh, []];
  return ok;
}

async function publicKey(): Promise<string> {
  keys ??= await crypto.subtle.generateKey(ECDSA, false, ["sign"]);
  return hex(await crypto.subtle.exportKey("raw", keys.publicKey));
}

function takeCodes(): string[] {
  const linked = location.hash.match(/^#code=(\w+)$/)?.[1];
  if (linked) history.replaceState(null, "", location.pathname);
  const left = sessionStorage.getItem(RELOAD_TOKEN);
  sessionStorage.removeItem(RELOAD_TOKEN);
  return [linked, left].filter((code) => typeof code === "string");
}

function register(body: RegisterToken, bearer: string): Promise<Response> {
  return fetch(apiAddress("tokens/register"), {
    method: "POST",
    headers: { authorization: `Bearer ${bearer}`, "content-type": "application/json" },
    body: JSON.stringify(body),
    keepalive: true,
    signal: AbortSignal.timeout(REGISTER_MS),
  });
}

function hex(bytes: ArrayBuffer): string {
  return [...new Uint8Array(bytes)].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

function randomToken(): string {
  return hex(crypto.getRandomValues(new Uint8Array(32)).buffer);
}

// A tab gives another its token and never its key. The other registers a key of its own.
siblings.onmessage = ({ data }) => {
  if (data === "?") token && siblings.postMessage(token);
  else if (!token) codes.push(data);
};

addEventListener("pagehide", () => {
  if (!token) return;
  const code = randomToken();
  sessionStorage.setItem(RELOAD_TOKEN, code);
  register({ token: code, purpose: "handover" }, token).catch(() => {});
});
