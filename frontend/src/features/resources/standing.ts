import type { Tone } from "../../ui/Card";
import type { ResourceRow } from "../../wire/schema";

const TONES: Record<ResourceRow["standing"], Tone> = {
  on: "good",
  manual: "good",
  off: "idle",
  "suite-off": "idle",
  "file-off": "idle",
  listed: "idle",
  shadowed: "warn",
  invalid: "bad",
};

export const toneOf = (row: ResourceRow) => TONES[row.standing];
export const isOff = (row: ResourceRow) => row.standing.endsWith("off");
export const titleOf = (row: ResourceRow) => (row.kind === "commands" ? `/${row.name}` : row.name);
