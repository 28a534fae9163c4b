/** Converts between plain text and the harness's messages. */
import { randomUUID } from "node:crypto";
import type { Block, Message } from "./types";

export const textOf = (blocks: Block[]) => blocks.map(({ text }) => text ?? "").join("\n");

export const textBlocks = (text: string): Block[] => [{ type: "text", text }];

export const isFromUser = (message: Message) => message.source.kind === "user";

export const userMessage = (text: string) => messageFrom("user", text);

export const hookMessage = (text: string) => messageFrom("dsh-loadout-hook", text);

function messageFrom(kind: string, text: string): Message {
  return { id: randomUUID(), role: "user", content: textBlocks(text), source: { kind } };
}
