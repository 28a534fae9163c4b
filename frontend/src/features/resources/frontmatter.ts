/** Reads and sets single keys of a draft's frontmatter, leaving every other line as it is. */

const BLOCK = /^(---[ \t]*\n)((?:.*\n)*?)(---[ \t]*(?:\n|$))/;
const lineOf = (key: string) => new RegExp(`^${key}[ \\t]*:[ \\t]*(.*)\\n(?:[ \\t]+.*\\n)*`, "m");

export function splitDraft(text: string): { frontmatter: string; body: string } {
  const [whole = "", , frontmatter = ""] = text.match(BLOCK) ?? [];
  return { frontmatter, body: text.slice(whole.length) };
}

export function keyOf(text: string, key: string): string {
  const written = splitDraft(text).frontmatter.match(lineOf(key))?.[1] ?? "";
  try {
    return written.startsWith('"') ? JSON.parse(written) : written.replace(/^'(.*)'$/, "$1");
  } catch {
    return written;
  }
}

/** Sets one key of the frontmatter. An empty value removes the key. */
export function withKey(text: string, key: string, value: string): string {
  const { frontmatter, body } = splitDraft(text);
  const line = value && `${key}: ${/^[a-z][\w./-]*$/i.test(value) ? value : JSON.stringify(value)}\n`;
  const changed = lineOf(key).test(frontmatter) ? frontmatter.replace(lineOf(key), () => line) : frontmatter + line;
  return changed === frontmatter ? text : `---\n${changed}---\n${body}`;
}
