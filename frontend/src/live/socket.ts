/** Keeps the one WebSocket open, and says how that is going. */
import { signal } from "@preact/signals";
import { get, Refused } from "./api";
import { apiAddress, isProxied } from "./place";
import { currentToken, signIn } from "./session";
import { applyChanges } from "./tables";

const FIRST_RETRY_MS = 200;
const LONGEST_RETRY_MS = 2000;

/** `locked` means that the page found no way in. */
export const connection = signal<"connecting" | "live" | "lost" | "locked">("connecting");

let retry = FIRST_RETRY_MS;
let askingAgain: ReturnType<typeof setTimeout> | undefined;

export function connect(): void {
  clearTimeout(askingAgain);
  askingAgain = undefined;
  open().catch((error) => {
    // A tab of its own keeps trying, and keeps its drafts: what refused it may only be holding the daemon's port.
    if (isProxied && error instanceof Refused && error.is("unauthorized")) return lock();
    connection.value = "lost";
    setTimeout(connect, retry);
    retry = Math.min(retry * 2, LONGEST_RETRY_MS);
  });
}

async function open(): Promise<void> {
  await signIn();
  if (!currentToken() && !isProxied) return lock();
  // A browser does not say why a WebSocket was refused, so after a failure we ask first. That also renews the token.
  if (connection.value === "lost") await get("daemon", undefined);
  const token = currentToken();
  const address = apiAddress("live");
  address.protocol = address.protocol.replace("http", "ws");
  const socket = new WebSocket(address, token ? ["loadout", `bearer.${token}`] : ["loadout"]);
  socket.onmessage = ({ data }) => {
    applyChanges(JSON.parse(data));
    connection.value = "live";
    retry = FIRST_RETRY_MS;
  };
  await new Promise((_, reject) => {
    socket.onclose = reject;
  });
}

function lock(): void {
  connection.value = "locked";
  // Just after a restart, the other tabs have no token to give yet.
  if (!isProxied) askingAgain = setTimeout(connect, LONGEST_RETRY_MS);
}

// Pasting a new address into a locked tab changes only the fragment, which reloads nothing.
addEventListener("hashchange", () => {
  if (!askingAgain) return;
  connection.value = "connecting";
  connect();
});
