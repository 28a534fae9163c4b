// Preloaded into the real servers, which would otherwise listen on every interface.
import { Server } from "node:net";

const listen = Server.prototype.listen;
Server.prototype.listen = function (port, ...rest) {
  if (typeof port === "object" || typeof rest[0] === "string") return listen.call(this, port, ...rest);
  // A socket given a host name is bound later, and the conformance suite asks for its port at once.
  const callback = rest.find((item) => typeof item === "function");
  if (callback) this.once("listening", callback);
  this._listen2("127.0.0.1", Number(port), 4, undefined, undefined, 0);
  return this;
};
