/** Keeps one socket open to the daemon, starting the daemon whenever it is absent and not stopped on purpose. */
import { spawn } from "node:child_process";
import { closeSync, openSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Home } from "./home";
import { reasonOf, warn } from "./safely";

declare const VERSION: string;

export const API = "/api/agent-plugins/";

const TOKEN_SECONDS = 60;
const HANDSHAKE_MS = 30_000;
const STARTING_POLL_MS = 20;
const STARTING_MS = 10_000;
const WAITING_POLL_MS = 500;
/** A daemon that keeps dying is started ever more rarely, and one that has stayed up is forgiven. */
const SHORTEST_BACKOFF_MS = 1000;
const LONGEST_BACKOFF_MS = 30_000;

export interface Line {
  opened(socket: WebSocket, url: string): void;
  received(data: unknown): void;
  closed(): void;
  /** The daemon could not be started, so there is no point in waiting for it. */
  unavailable(): void;
}

export class Connection {
  /** Set when the daemon was stopped on purpose. It is cleared when someone else starts one. */
  leaveDown = false;
  /** A daemon that cannot speak our protocol. */
  private shunned: number | undefined;
  private current: { socket: WebSocket; pid: number } | undefined;
  private ended = false;
  private startedAt = 0;
  private backoff = 0;
  private lastComplaint = "";

  constructor(
    private readonly home: Home,
    private readonly command: string[],
    private readonly line: Line,
  ) {}

  async run(): Promise<void> {
    while (!this.ended) {
      try {
        await this.connect();
        if (!this.ended && !this.leaveDown && Date.now() >= this.startedAt + this.backoff) this.start();
      } catch (error) {
        this.giveUpForNow(reasonOf(error));
      }
      const isStarting = !this.leaveDown && Date.now() - this.startedAt < STARTING_MS;
      await sleep(isStarting ? STARTING_POLL_MS : WAITING_POLL_MS, undefined, { ref: false });
    }
  }

  shun(): void {
    this.shunned = this.current?.pid;
    this.leaveDown = true;
  }

  end(): void {
    this.ended = true;
    this.current?.socket.close();
  }

  /** Resolves when there is no connection, either at once or after it has closed. */
  private async connect(): Promise<void> {
    const daemon = this.home.daemon();
    // An older daemon makes way when ours is started.
    const isOlder = daemon && daemon.version.localeCompare(VERSION, "en", { numeric: true }) < 0;
    if (!daemon || isOlder || daemon.pid === this.shunned) return;
    const token = this.home.issue(TOKEN_SECONDS, { once: true, pid: daemon.pid });
    try {
      const socket = new WebSocket(`${daemon.url.replace("http", "ws")}${API}bridge`, ["loadout", `bearer.${token}`]);
      this.current = { socket, pid: daemon.pid };
      const patience = setTimeout(() => socket.close(), HANDSHAKE_MS).unref();
      await new Promise((resolve) => {
        socket.onclose = socket.onerror = resolve;
        socket.onopen = () => {
          clearTimeout(patience);
          // Anything can listen on a dead daemon's port, but only the daemon can delete our token's entry.
          if (!this.home.isSpent(token)) return socket.close();
          this.leaveDown = false;
          socket.onmessage = (event) => this.line.received(event.data);
          this.line.opened(socket, daemon.url);
        };
      });
      clearTimeout(patience);
    } finally {
      this.current = undefined;
      this.line.closed();
      this.home.revoke(token);
    }
  }

  private start(): void {
    const hasLasted = Date.now() - this.startedAt > this.backoff + STARTING_MS;
    this.backoff = hasLasted ? SHORTEST_BACKOFF_MS : Math.min(this.backoff * 2, LONGEST_BACKOFF_MS);
    this.startedAt = Date.now();
    const [program = "", ...parameters] = this.command;
    this.home.create();
    const logFile = join(this.home.root, "daemon.log");
    const log = openSync(logFile, "a", 0o600);
    try {
      const env = { ...process.env, DSH_HOME: this.home.dsh };
      spawn(program, parameters, { cwd: this.home.root, env, detached: true, stdio: ["ignore", log, log] })
        .on("error", (error) => this.giveUpForNow(reasonOf(error)))
        .on("exit", (code) => code && this.giveUpForNow(`it exited with code ${code}; see ${logFile}`))
        .unref();
    } finally {
      closeSync(log);
    }
  }

  private giveUpForNow(reason: string): void {
    if (reason !== this.lastComplaint) warn(`the daemon could not be started: ${reason}`);
    this.lastComplaint = reason;
    this.line.unavailable();
  }
}
