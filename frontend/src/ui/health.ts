import { t } from "../i18n";
import { formatTime } from "../i18n/phrases";
import type { ResourceRow, Service } from "../wire/schema";
import { isUsable } from "../wire/words";
import type { Tone } from "./Card";
import { firstError } from "./Problems";
import { cardOf } from "./resources";

const TONES: Record<Service["health"], Tone> = {
  unchecked: "idle",
  unloaded: "idle",
  connecting: "busy",
  reconnecting: "warn",
  connected: "good",
  ready: "good",
  failed: "bad",
};

/** Returns a server's whole state: its colour, a word for it, and the facts that go beside that word. */
export function healthOf(row: ResourceRow): { tone: Tone; state: string; facts: string[] } {
  const words = t().servers;
  const { service } = row;
  if (!service || !isUsable(row)) return { ...cardOf(row), facts: [] };
  const facts = [
    service.tools > 0 && words.tools(service.tools),
    row.standing === "on-demand" && t().budget.onDemand,
    service.changedTools > 0 && words.changedTools(service.changedTools),
    service.attempt > 0 && words.attempt(service.attempt),
    service.health !== "connected" && service.checkedAt && words.checkedAt(formatTime(service.checkedAt)),
  ].filter((fact) => typeof fact === "string");
  const code = service.health === "failed" && firstError(row.problems)?.code;
  if (code === "missing-secret") return { tone: "warn", state: words.needsSecret, facts };
  if (code === "sign-in-needed") return { tone: "warn", state: words.needsSignIn, facts };
  const isFlagged = TONES[service.health] === "good" && service.changedTools > 0;
  return { tone: isFlagged ? "warn" : TONES[service.health], state: words.health[service.health], facts };
}
