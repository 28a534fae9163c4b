/** Adds routes to the harness's web server, behind the harness's login. */
import type { IncomingMessage, ServerResponse } from "node:http";
import type { Duplex } from "node:stream";
import type { With } from "./types";

interface HttpRoute {
  prefix: string;
  /** Requests under this longer prefix need no login, provided that `accepts` agrees. */
  withoutLogin: { prefix: string; accepts(request: IncomingMessage): boolean };
  serve(request: IncomingMessage, response: ServerResponse): Promise<void>;
}

interface SocketRoute {
  path: string;
  serve(request: IncomingMessage, socket: Duplex, head: Buffer): Promise<void>;
  refuse(socket: Duplex, status: number): void;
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

  addSocketRoute({ path, serve, refuse }: SocketRoute): void {
    const { ctx } = this;
    async function handler(request: IncomingMessage, socket: Duplex, head: Buffer): Promise<void> {
      const rejection = ctx.connection.requestRejection(request);
      return rejection ? refuse(socket, rejection) : serve(request, socket, head);
    }
    ctx.effect(() => ctx.webServer.registerUpgrade({ path, handler }));
  }
}
