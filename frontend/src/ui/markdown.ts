/** Renders a third party's Markdown. Its own markup stays text, and nothing in it makes the browser fetch anything. */
import DOMPurify from "dompurify";
import { Marked } from "marked";

const TAGS = "a blockquote br code del em h1 h2 h3 h4 h5 h6 hr li ol p pre strong table tbody td th thead tr ul";

const escaped = (text: string) => text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);

const markdown = new Marked({
  // The model sees tags, comments and link definitions, so a reviewer must too.
  tokenizer: { html: () => undefined, tag: () => undefined, def: () => undefined },
  renderer: {
    image: ({ raw }) => escaped(raw),
    checkbox: ({ checked }) => (checked ? "☑ " : "☐ "),
  },
});

export function renderMarkdown(text: string): DocumentFragment {
  const fragment =
    DOMPurify.sanitize(markdown.parse(text, { async: false }), {
      ALLOWED_TAGS: TAGS.split(" "),
      ALLOWED_ATTR: ["href"],
      ALLOWED_URI_REGEXP: /^https?:\/\//i,
      RETURN_DOM_FRAGMENT: true,
    }) ?? new DocumentFragment();
  for (const link of fragment.querySelectorAll("a")) {
    link.target = "_blank";
    link.rel = "noreferrer";
  }
  return fragment;
}
