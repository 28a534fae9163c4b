/** Rewrites an MCP tool's result for a model, to which the harness shows only text blocks and images. */
import { isDeepStrictEqual } from "node:util";

interface Block {
  type: string;
  text?: string;
  data?: string;
  mimeType?: string;
  description?: string;
  resource?: { uri: string; mimeType?: string; text?: string; blob?: string };
}

export interface ToolResult {
  content: Block[];
  structuredContent?: unknown;
  isError?: boolean;
}

const REPEATED = "[given above]";
/** A shorter value is clearer when it is repeated than when it is pointed to. */
const SHORTEST_REPEAT = 80;
/** Each search reads all of a result's text, so a huge result must not make one for each of its values. */
const MOST_SEARCHES = 200;

/** Turns resources into text or images, and adds as text what only `structuredContent` says. */
export function forModel(result: ToolResult): ToolResult {
  const content = result.content.flatMap((block) => readable(block, result.content));
  const rest = result.structuredContent === undefined ? "" : unsaid(result.structuredContent, result.content);
  return { ...result, content: rest ? [...content, text(rest)] : content };
}

function text(words: string): Block {
  return { type: "text", text: words };
}

function readable(block: Block, all: Block[]): Block[] {
  if (block.type === "resource_link" && block.description) return [block, text(block.description)];
  if (!block.resource) return [block];
  const { uri, mimeType, text: body, blob = "" } = block.resource;
  if (body !== undefined) {
    const isRepeat = body !== "" && all.some((other) => other.text === body);
    return [text(isRepeat ? `Resource ${uri} has the text of this result.` : `Resource ${uri}:\n${body}`)];
  }
  if (mimeType?.startsWith("image/")) return [text(`Resource ${uri}:`), { type: "image", mimeType, data: blob }];
  const bytes = Buffer.byteLength(blob, "base64");
  return [text(`Resource ${uri} is ${bytes} bytes of ${mimeType ?? "binary data"}, which cannot be shown.`)];
}

/** Returns the data as JSON, without the long values that the blocks have. It is empty if they have it all. */
function unsaid(data: unknown, blocks: Block[]): string {
  const texts = blocks.flatMap((block) => block.text ?? block.resource?.text ?? []);
  const media = blocks.flatMap((block) => block.data ?? block.resource?.blob ?? []);
  // Servers wrap a value that is not an object in an object with one key.
  const members = typeof data === "object" && data !== null ? Object.values(data) : [];
  const forms = members.length === 1 ? [data, members[0]] : [data];
  if (texts.length === 1 && forms.includes(texts[0])) return "";
  const values = texts.map(parsed);
  // A list may have been sent as one block for each item.
  const copies = [...values, ...texts, values, texts, blocks];
  const isCopy = (value: unknown) => copies.some((copy) => isDeepStrictEqual(copy, value));
  if (blocks.length > 0 && forms.some(isCopy)) return "";

  const prose = texts.join("\n");
  if (withoutSpaces(prose).includes(withoutSpaces(JSON.stringify(data)))) return "";
  const whole = new Set([...texts, ...media]);
  let searches = 0;
  return JSON.stringify(data, (_key, value: unknown) => {
    if (typeof value === "string" && value.length >= SHORTEST_REPEAT)
      return whole.has(value) || (searches++ < MOST_SEARCHES && prose.includes(value)) ? REPEATED : value;
    const isMember = typeof value === "object" && members.slice(0, MOST_SEARCHES).includes(value);
    return isMember && isCopy(value) && JSON.stringify(value).length >= SHORTEST_REPEAT ? REPEATED : value;
  });
}

function parsed(words: string): unknown {
  try {
    return JSON.parse(words);
  } catch {
    return words;
  }
}

function withoutSpaces(words: string): string {
  return words.replace(/\s+/g, "");
}
