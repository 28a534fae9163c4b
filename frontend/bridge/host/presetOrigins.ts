/** Remembers, across restarts of the harness, who set the presets of each session that has not started. */
import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Setting } from "./adapter";
import type { Home } from "./home";
import { safely } from "./safely";

/** `name` is the preset that the session then had. `emptyTurns` counts its turns, if all ended before any request. */
export type Origins = Record<Setting, { by: "harness" | "rule" | "user"; name: string | undefined }> & {
  emptyTurns?: number;
};

export class PresetOrigins {
  private readonly folder: string;

  constructor(home: Home) {
    this.folder = join(home.root, "blank");
  }

  read(id: string): Origins | undefined {
    try {
      const origins: Origins = JSON.parse(readFileSync(this.file(id), "utf8"));
      return origins.agentPreset.by && origins.permissionPreset.by ? origins : undefined;
    } catch {
      return undefined;
    }
  }

  write(id: string, origins: Origins): void {
    safely("remember who set a session's presets", () => {
      mkdirSync(this.folder, { recursive: true, mode: 0o700 });
      writeFileSync(this.file(id), JSON.stringify(origins), { mode: 0o600 });
    });
  }

  forget(id: string): void {
    safely("forget who set a session's presets", () => rmSync(this.file(id), { force: true }));
  }

  private file(id: string): string {
    return join(this.folder, createHash("sha256").update(id).digest("hex"));
  }
}
