/** Understands what people paste from a server's README. */
import type { Json } from "../wire/words";
import { isObject, parsed } from "./json";

export type Pair = [name: string, value: string];

const WORD = /(?:"(?:[^"\\]|\\.)*"|'[^']*'|\\ |[^\s"'])+/g;
const PART = /"((?:[^"\\]|\\.)*)"|'([^']*)'|\\( )/g;
const ASSIGNMENT = /^([A-Za-z_]\w*)=(.*)$/s;

/** A JSON declaration in any usual wrapping, a command line, or a URL. Undefined if it is just a word for the field. */
export function pastedServer(text: string): { name?: string; config: Json } | undefined {
  const trimmed = text.trim();
  const document = parsed(trimmed) ?? parsed(`{${trimmed.replace(/,$/, "")}}`);
  if (isObject(document)) return serverIn(document);
  if (/^https?:\/\/\S+$/.test(trimmed))
    return { config: { type: /\/sse\/?$/.test(trimmed) ? "sse" : "http", url: trimmed } };
  const words = (
    trimmed
      .replace(/\\\r?\n/g, " ")
      .replace(/^\$ /, "")
      .match(WORD) ?? []
  ).map(unquoted);
  if (words.length < 2) return undefined;
  const start = words.findIndex((word) => !ASSIGNMENT.test(word));
  if (start < 0) return undefined;
  const [command, ...args] = words.slice(start);
  const env = Object.fromEntries(pastedPairs(words.slice(0, start).join("\n")));
  return { config: { command, ...(args.length > 0 && { args }), ...(start > 0 && { env }) } };
}

/** Lines written `NAME=x` or `Name: x`. */
export function pastedPairs(text: string): Pair[] {
  return text.split(/\r?\n/).flatMap((line): Pair[] => {
    const [, name, value] = line.match(/^\s*(?:export\s+)?"?([\w.-]+)"?\s*[=:]\s*(.*?)\s*$/) ?? [];
    return name ? [[name, (value ?? "").replace(/^(["'])(.*)\1,?$/, "$2")]] : [];
  });
}

function serverIn(document: Json, name?: string): { name?: string; config: Json } | undefined {
  if (typeof document.command === "string" || typeof document.url === "string") return { name, config: document };
  const inner = Object.entries(document).flatMap(([key, value]) => (isObject(value) && serverIn(value, key)) || []);
  return inner[0];
}

function unquoted(word: string): string {
  return word.replace(PART, (_, double, single, space) => double?.replace(/\\(["\\$`])/g, "$1") ?? single ?? space);
}
