/** Adds routes to the harness's web server, behind the harness's login. */
import type { IncomingMessage, ServerResponse } from "node:http";
import type { Duplex } from "node:stream";
import { safely } from "../safely";
import type { SocketServer, With } from "./types";

/** A page sends only short texts on a channel. */
const CHANNEL_MESSAGE_BYTES = 1024;

interface HttpRoute {
  prefix: string;
  /** Requests under this longer prefix need no login, provided that `accepts` agrees. */
  withoutLogin: { prefix: string; accepts(request: IncomingMessage): boolean };
  serve(request: IncomingMessage, response: ServerResponse): Promise<void>;
}

interface SocketRoute {
  path: string;
  serve(request: IncomingMessage, socket: Duplex, head: Buffer): Promise<void>;
}

/** Starts a conversation with one page, given the query of the address that it opened. */
type OpenChannel = (
  query: URLSearchParams,
  send: (text: string) => void,
) => { received(text: string): void; closed(): void };

export function refuseUpgrade(socket: Duplex, status = 502): void {
  socket.end(`HTTP/1.1 ${status} Refused\r\nconnection: close\r\n\r\n`);
}

export class WebServer {
  constructor(private readonly ctx: With<"webServer" | "connection">) {}

  addHttpRoute({ prefix, withoutLogin, serve }: HttpRoute): void {
    const { ctx } = this;
    async function handler(request: IncomingMessage, response: ServerResponse): Promise<void> {
      const isExempt = request.url?.startsWith(withoutLogin.prefix) && withoutLogin.accepts(request);
      const rejection = isExempt ? undefined : ctx.connection.requestRejection(request);
      return rejection ? void response.writeHead(rejection).end() : serve(request, response);
    }
    ctx.effect(() => ctx.webServer.register({ kind: "prefix", path: prefix, handler }));
  }

  addSocketRoute({ path, serve }: SocketRoute): void {
    const { ctx } = this;
    async function handler(request: IncomingMessage, socket: Duplex, head: Buffer): Promise<void> {
      const rejection = ctx.connection.requestRejection(request);
      return rejection ? refuseUpgrade(socket, rejection) : serve(request, socket, head);
    }
    ctx.effect(() => ctx.webServer.registerUpgrade({ path, handler }));
  }

  /** Serves a WebSocket that carries texts. A stream over HTTP would take one of a browser's six connections per tab. */
  addChannel(path: string, open: OpenChannel): void {
    let server: SocketServer | undefined;
    const serve: SocketRoute["serve"] = async (request, raw, head) => {
      const library = await this.ctx.get("loader")?.import("ws");
      if (!library) return refuseUpgrade(raw);
      server ??= new library.WebSocketServer({ noServer: true, maxPayload: CHANNEL_MESSAGE_BYTES });
      server.handleUpgrade(request, raw, head, (socket) => {
        socket.on("error", () => socket.terminate());
        const query = new URLSearchParams(request.url?.slice(path.length));
        const { received, closed } = open(query, (text) => socket.send(text));
        socket.on("message", (data) => safely("use a message from the page", () => received(String(data))));
        socket.on("close", closed);
      });
    };
    this.addSocketRoute({ path, serve });
    this.ctx.effect(() => () => {
      for (const socket of server?.clients ?? []) socket.terminate();
    });
  }
}
