/** Keeps the one WebSocket open, and says how that is going. */
import { signal } from "@preact/signals";
import { get, Refused } from "./api";
import { apiAddress, isProxied } from "./place";
import { currentToken, forgetToken, signIn } from "./session";
import { applyChanges } from "./tables";

const FIRST_RETRY_MS = 200;
const LONGEST_RETRY_MS = 2000;

/** `locked` means that the daemon answers, and we have no token that it takes. */
export const connection = signal<"connecting" | "live" | "lost" | "locked">("connecting");

let retry = FIRST_RETRY_MS;

export function connect(): void {
  open().catch((error) => {
    if (error instanceof Refused && error.is("unauthorized")) return lock();
    connection.value = "lost";
    setTimeout(connect, retry);
    retry = Math.min(retry * 2, LONGEST_RETRY_MS);
  });
}

async function open(): Promise<void> {
  await signIn();
  const token = currentToken();
  if (!token && !isProxied) return lock();
  // A browser does not say why a WebSocket was refused, so after a failure we ask first.
  if (connection.value === "lost") await get("daemon", undefined);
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
  forgetToken();
  connection.value = "locked";
}

// Pasting a new address into a locked tab changes only the fragment, which reloads nothing.
addEventListener("hashchange", () => {
  if (connection.value !== "locked") return;
  connection.value = "connecting";
  connect();
});
