/** Serves the daemon's page on the harness's origin, behind the harness's login. The proxy itself grants no rights. */
import { request as forward, type IncomingMessage, type OutgoingHttpHeaders, type ServerResponse } from "node:http";
import { type Duplex, pipeline } from "node:stream";
import { refuseUpgrade, type WebHost } from "./adapter";
import { API } from "./connection";
import type { Daemon } from "./daemon";
import type { Home } from "./home";
import { tokenOf } from "./login";

const PREFIX = "/loadout";
/** The harness's cookie, Host and Origin stay here: the harness has checked them, and they mean nothing further on. */
const FORWARDED_HEADERS = /^(accept|accept-encoding|content-type|content-length|sec-websocket-.+)$/;
const CALLBACK_PREFIX = `${PREFIX}${API}oauth/callback`;
const CALLBACK = new RegExp(`^${CALLBACK_PREFIX}(/[\\w-]+)?\\?`);
const WAITING_PAGE = `<!doctype html><meta charset="utf-8"><meta http-equiv="refresh" content="2">
<body style="font:14px system-ui;color:gray;text-align:center;padding-top:20vh">
<p>dsh-loadout is not running. Start it with <code>dsh-loadout serve</code>.</p>
<p lang="zh-CN">dsh-loadout 未在运行。请用 <code>dsh-loadout serve</code> 启动。</p>`;

export function proxyPage(host: WebHost, daemon: Daemon, home: Home): void {
  const sockets = new Set<Duplex>();

  async function openUpstream(request: IncomingMessage, extraHeaders: OutgoingHttpHeaders) {
    const address = await daemon.waitForAddress();
    if (!address) return undefined;
    const token = tokenOf(request, home);
    const headers = Object.fromEntries(
      Object.entries(request.headers).filter(([name]) => FORWARDED_HEADERS.test(name)),
    );
    const upstream = forward(address, {
      method: request.method,
      path: request.url?.slice(PREFIX.length),
      headers: { ...headers, ...extraHeaders, ...(token && { authorization: `Bearer ${token}` }) },
      // The shared agent may be set up to go through the user's HTTP proxy.
      agent: false,
    });
    const stopWatching = daemon.heartbeat.watch(() => upstream.destroy(new Error("the daemon has stalled")));
    return upstream.on("close", stopWatching);
  }

  async function serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (!request.url?.startsWith(`${PREFIX}/`)) return void response.writeHead(308, { location: `.${PREFIX}/` }).end();
    const sayDaemonIsDown = () => {
      if (response.headersSent) return void response.destroy();
      response.writeHead(502, { "content-type": "text/html; charset=utf-8" }).end(WAITING_PAGE);
    };
    const upstream = await openUpstream(request, {});
    if (!upstream) return sayDaemonIsDown();
    upstream.on("error", sayDaemonIsDown).on("response", (answer) => {
      const { connection: _, ...headers } = answer.headers;
      pipeline(answer, response.writeHead(answer.statusCode ?? 502, headers), () => {});
    });
    request.on("error", () => upstream.destroy()).pipe(upstream);
  }

  async function upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): Promise<void> {
    const upstream = await openUpstream(request, { connection: "upgrade", upgrade: "websocket" });
    if (!upstream) return refuseUpgrade(socket);
    upstream
      .on("error", () => refuseUpgrade(socket))
      .on("response", (answer) => refuseUpgrade(socket, answer.resume().statusCode))
      .on("upgrade", (answer, tunnel, early) => {
        const headers = Object.entries(answer.headers).map(([name, value]) => `${name}: ${value}\r\n`);
        socket.write(`HTTP/1.1 101 Switching Protocols\r\n${headers.join("")}\r\n`);
        socket.write(early);
        tunnel.write(head);
        sockets.add(socket);
        pipeline(socket, tunnel, socket, () => sockets.delete(socket));
      })
      .end();
  }

  // An authorization server sends the browser back from another site, with no cookie. The daemon checks its `state`.
  const isCallback = ({ method, url }: IncomingMessage) => method === "GET" && CALLBACK.test(url ?? "");
  host.webServer.addHttpRoute({
    prefix: PREFIX,
    withoutLogin: { prefix: CALLBACK_PREFIX, accepts: isCallback },
    serve,
  });
  host.webServer.addSocketRoute({ path: `${PREFIX}${API}live`, serve: upgrade });
  host.onUnload(() => {
    for (const socket of sockets) socket.destroy();
  });
}
