import type { Json } from "../wire/words";

export const isObject = (value: unknown): value is Json =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** Parses JSON, and returns undefined for any other text. */
export function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Returns the server in an editor's document, which must hold exactly one under `key`. */
export function soleServer(document: unknown, key: string): [name: string, config: Json] | "notJson" | "oneServer" {
  if (!isObject(document)) return "notJson";
  const [server, ...others] = Object.entries(isObject(document[key]) ? document[key] : {});
  return server && others.length === 0 && isObject(server[1]) ? [server[0], server[1]] : "oneServer";
}
