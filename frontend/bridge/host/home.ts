/** Reads and writes the few of the daemon's files that a bridge needs. */
import { createHash, randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, realpathSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import type { ClientRecord, DaemonRecord, Defaults, Guards, GuardsFile } from "../../src/wire/schema";

export class Home {
  readonly dsh: string;
  readonly root: string;

  constructor(dsh: string) {
    this.dsh = dsh;
    this.root = join(dsh, "loadout");
  }

  create(): void {
    mkdirSync(join(this.root, "clients"), { recursive: true, mode: 0o700 });
  }

  /** Returns the daemon that says it is running. Only a spent token shows that it is the one listening. */
  daemon(): (DaemonRecord & { pid: number }) | undefined {
    const record = this.readJson("daemon.json") as Partial<DaemonRecord> | undefined;
    const { url, pid, version } = record ?? {};
    const isLocal = typeof url === "string" && /^http:\/\/127\.0\.0\.1:\d+$/.test(url);
    return isLocal && typeof pid === "number" && typeof version === "string" ? { url, pid, version } : undefined;
  }

  /** Says whether the daemon with this process id was the last to be stopped on purpose. */
  wasStopped(pid: number): boolean {
    return this.readJson("stopped.json") === pid;
  }

  /** Returns the harness's native skills that were switched off when the daemon last ran. */
  hiddenSkills(): string[] {
    const names = this.readJson("hidden.json");
    return Array.isArray(names) ? names.filter((name) => typeof name === "string") : [];
  }

  /** Returns what guards checked in a folder when the daemon last ran: everyone's, and its own project's. */
  guardsAt(cwd: string): Guards[] {
    const file = this.readJson("guarded.json") as Partial<GuardsFile> | null | undefined;
    const all = [file, ...projectFoldersOf(cwd).map((folder) => file?.projects?.[folder])];
    return all.filter((guards): guards is Guards => Array.isArray(guards?.names));
  }

  /** Says whether any of these sessions had a scope or a preset, or a scope file may apply in `cwd`. */
  mayBeNarrowed(sessions: string[], cwd: string): boolean {
    const hasScope = (folder: string) => existsSync(join(folder, ".dsh-scope.json"));
    const wasNarrowed = (id: string) => existsSync(join(this.root, "narrowed", hashOf(id)));
    return sessions.some(wasNarrowed) || projectFoldersOf(cwd).some(hasScope);
  }

  /** Returns the most specific of the rules that were in force when the daemon last ran. */
  workspaceDefaults(cwd: string): Defaults | undefined {
    const rules = this.readJson("rules.json") as Record<string, Defaults> | null | undefined;
    return ancestorsOf(realpathSync(cwd))
      .map((folder) => rules?.[folder])
      .find(Boolean);
  }

  issueToken(seconds: number, limits: Omit<ClientRecord, "expires">): string {
    const token = randomBytes(32).toString("hex");
    const record: ClientRecord = { expires: Date.now() / 1000 + seconds, ...limits };
    this.create();
    writeFileSync(this.tokenFile(token), JSON.stringify(record), { mode: 0o600 });
    return token;
  }

  isTokenSpent(token: string): boolean {
    return !existsSync(this.tokenFile(token));
  }

  revokeToken(token: string): void {
    rmSync(this.tokenFile(token), { force: true });
  }

  private tokenFile(token: string): string {
    return join(this.root, "clients", hashOf(token));
  }

  private readJson(name: string): unknown {
    try {
      return JSON.parse(readFileSync(join(this.root, name), "utf8"));
    } catch {
      return undefined;
    }
  }
}

const hashOf = (text: string) => createHash("sha256").update(text).digest("hex");
const ancestorsOf = (folder: string): string[] => [
  folder,
  ...(dirname(folder) === folder ? [] : ancestorsOf(dirname(folder))),
];

/** Lists the folders whose guards and scope may apply in `cwd`: those around it, and around its twin in a main checkout. */
function projectFoldersOf(cwd: string): string[] {
  const folders: string[] = [];
  try {
    const real = realpathSync(cwd);
    for (const folder of ancestorsOf(real)) {
      folders.push(folder);
      const git = statSync(join(folder, ".git"), { throwIfNoEntry: false });
      const link = git?.isFile() && readFileSync(join(folder, ".git"), "utf8").match(/^gitdir: (.+)/)?.[1];
      const main = link && ancestorsOf(resolve(folder, link)).find((each) => basename(each) === ".git");
      if (main) folders.push(...ancestorsOf(join(realpathSync(dirname(main)), relative(folder, real))));
    }
    return folders;
  } catch {
    return [...folders, ...ancestorsOf(cwd)];
  }
}
