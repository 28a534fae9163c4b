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
/** The delay between starts doubles while a daemon keeps dying, and is reset once one has stayed up. */
const SHORTEST_BACKOFF_MS = 1000;
const LONGEST_BACKOFF_MS = 30_000;

export interface ConnectionListener {
  opened(socket: WebSocket, url: string): void;
  received(data: unknown): void;
  closed(): void;
  /** Reports that the daemon could not be started, so there is no point in waiting for it. */
  unavailable(): void;
}

export class Connection {
  /** Turns true when the daemon is stopped on purpose, and false again when someone else starts one. */
  isAutostartOff = false;
  private incompatiblePid: number | undefined;
  private versionCheckedPid: number | undefined;
  private current: { socket: WebSocket; pid: number } | undefined;
  private hasEnded = false;
  private startedAt = 0;
  private backoff = 0;
  private lastFailure = "";

  constructor(
    private readonly home: Home,
    private readonly startCommand: string[],
    private readonly listener: ConnectionListener,
  ) {}

  async run(): Promise<void> {
    while (!this.hasEnded) {
      try {
        await this.replaceOlderDaemon();
        await this.connect();
        if (!this.hasEnded && !this.isAutostartOff && Date.now() >= this.startedAt + this.backoff) this.startDaemon();
      } catch (error) {
        this.reportFailedStart(reasonOf(error));
      }
      const isStarting = !this.isAutostartOff && Date.now() - this.startedAt < STARTING_MS;
      await sleep(isStarting ? STARTING_POLL_MS : WAITING_POLL_MS, undefined, { ref: false });
    }
  }

  /** Gives up on the connected daemon, which cannot speak our protocol, and starts no other. */
  markIncompatible(): void {
    this.incompatiblePid = this.current?.pid;
    this.isAutostartOff = true;
  }

  end(): void {
    this.hasEnded = true;
    this.current?.socket.close();
  }

  /**
   * Runs the start command once for each daemon of another version, and waits for the outcome.
   *
   * Only Python orders versions: the command takes the place of an older daemon, and otherwise exits.
   */
  private async replaceOlderDaemon(): Promise<void> {
    const found = this.home.daemon();
    if (!found || found.version === VERSION || found.pid === this.versionCheckedPid) return;
    this.versionCheckedPid = found.pid;
    let hasExited = false;
    this.runStartCommand((failure) => {
      hasExited = true;
      if (failure) warn(`could not check whether the daemon of version ${found.version} is out of date: ${failure}`);
    });
    const isReplaced = () => (this.home.daemon()?.pid ?? found.pid) !== found.pid;
    const deadline = Date.now() + STARTING_MS;
    while (!hasExited && !isReplaced() && !this.hasEnded && Date.now() < deadline) {
      await sleep(STARTING_POLL_MS, undefined, { ref: false });
    }
  }

  /** Resolves when there is no connection, either at once or after it has closed. */
  private async connect(): Promise<void> {
    const daemon = this.home.daemon();
    if (this.hasEnded || !daemon || daemon.pid === this.incompatiblePid) return;
    const token = this.home.issueToken(TOKEN_SECONDS, { once: true, pid: daemon.pid });
    let hasOpened = false;
    try {
      const socket = new WebSocket(`${daemon.url.replace("http", "ws")}${API}bridge`, ["loadout", `bearer.${token}`]);
      this.current = { socket, pid: daemon.pid };
      const timeout = setTimeout(() => socket.close(), HANDSHAKE_MS).unref();
      await new Promise((resolve) => {
        socket.onclose = socket.onerror = resolve;
        socket.onopen = () => {
          clearTimeout(timeout);
          // Anything can listen on a dead daemon's port, but only the daemon can delete our token's file.
          if (!this.home.isTokenSpent(token)) return socket.close();
          hasOpened = true;
          this.isAutostartOff = false;
          socket.onmessage = (event) => this.listener.received(event.data);
          this.listener.opened(socket, daemon.url);
        };
      });
      clearTimeout(timeout);
    } finally {
      this.current = undefined;
      this.isAutostartOff ||= hasOpened && this.home.wasStopped(daemon.pid);
      this.listener.closed();
      this.home.revokeToken(token);
    }
  }

  private startDaemon(): void {
    const hasLasted = Date.now() - this.startedAt > this.backoff + STARTING_MS;
    this.backoff = hasLasted ? SHORTEST_BACKOFF_MS : Math.min(this.backoff * 2, LONGEST_BACKOFF_MS);
    this.startedAt = Date.now();
    this.runStartCommand((failure) => failure && this.reportFailedStart(failure));
  }

  /** Spawns the start command so that it outlives the harness. `onExit` gets the reason if the command failed. */
  private runStartCommand(onExit: (failure: string | undefined) => void): void {
    const [program = "", ...parameters] = this.startCommand;
    this.home.create();
    const logFile = join(this.home.root, "daemon.log");
    const log = openSync(logFile, "a", 0o600);
    try {
      const env = { ...process.env, DSH_HOME: this.home.dsh };
      spawn(program, parameters, { cwd: this.home.root, env, detached: true, stdio: ["ignore", log, log] })
        .on("error", (error) => onExit(reasonOf(error)))
        .on("exit", (code) => onExit(code ? `it exited with code ${code}; see ${logFile}` : undefined))
        .unref();
    } finally {
      closeSync(log);
    }
  }

  private reportFailedStart(reason: string): void {
    if (reason !== this.lastFailure) warn(`the daemon could not be started: ${reason}`);
    this.lastFailure = reason;
    this.listener.unavailable();
  }
}
