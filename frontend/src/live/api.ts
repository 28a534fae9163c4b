/** Calls the daemon's routes, typed by the generated schema. Every failure is a `Refused`. */
import type { Failure, paths } from "../wire/schema";
import { apiAddress } from "./place";
import { authorization, renew } from "./session";

const READ = { milliseconds: 15_000, failure: "unanswered" } as const;
const CHANGE = { milliseconds: 600_000, failure: "timeout" } as const;

type Prefix = "/api/agent-plugins/";
type Json<Holder> = Holder extends { content: { "application/json": infer Body } } ? Body : undefined;
type Routes<Method extends "get" | "post"> = {
  [Path in keyof paths as paths[Path][Method] extends undefined
    ? never
    : Path extends `${Prefix}${infer Route}`
      ? Route
      : never]: NonNullable<paths[Path][Method]>;
};
type Reply<Operation> = Operation extends { responses: { 200: infer Holder } } ? Json<Holder> : never;

export type Posts = Routes<"post">;
export type Body<Route extends keyof Posts> = Posts[Route] extends { requestBody: infer Holder }
  ? Json<Holder>
  : Record<string, never>;
export type PostReply<Route extends keyof Posts> = Reply<Posts[Route]>;

/** Carries the daemon's own account of what went wrong, or says why there is none. */
export class Refused extends Error {
  constructor(readonly failure: Failure | "unanswered" | "timeout" | "unreachable") {
    super(typeof failure === "string" ? failure : failure.error);
  }

  is(code: Failure["code"]): boolean {
    return typeof this.failure !== "string" && this.failure.code === code;
  }

  /** Says whether the failure is about any of these fields. */
  blames(...fields: string[]): boolean {
    return typeof this.failure !== "string" && this.failure.fields.some(({ field }) => fields.includes(field));
  }
}

export function get<Route extends keyof Routes<"get">>(
  route: Route,
  query: Routes<"get">[Route]["parameters"]["query"],
): Promise<Reply<Routes<"get">[Route]>> {
  return call(`${route}?${new URLSearchParams(query as Record<string, string>)}`, {}, READ);
}

export function post<Route extends keyof Posts>(route: Route, body: Body<Route>): Promise<PostReply<Route>> {
  return call(route, { method: "POST", body: JSON.stringify(body) }, CHANGE);
}

/** Makes a read whose question travels in a body. */
export function ask<Route extends keyof Posts>(route: Route, body: Body<Route>): Promise<PostReply<Route>> {
  return call(route, { method: "POST", body: JSON.stringify(body) }, READ);
}

async function call<Result>(route: string, request: RequestInit, limit: typeof READ | typeof CHANGE): Promise<Result> {
  const signal = AbortSignal.timeout(limit.milliseconds);
  const send = () =>
    fetch(apiAddress(route), {
      ...request,
      headers: { ...authorization(), "content-type": "application/json" },
      signal,
    });
  try {
    let response = await send();
    // A request that the guard refused did nothing, so it is safe to send again.
    if (response.status === 401 && (await renew(response))) response = await send();
    const body = await response.json();
    if (!response.ok) throw new Refused(body);
    return body;
  } catch (error) {
    throw error instanceof Refused ? error : new Refused(signal.aborted ? limit.failure : "unreachable");
  }
}
