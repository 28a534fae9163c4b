import "./Preview.css";
import { useLayoutEffect, useRef } from "preact/hooks";
import { t } from "../i18n";
import { get, Refused } from "../live/api";
import { useTranslated } from "../live/translation";
import { useRead } from "../live/useRead";
import { Facts } from "./Facts";
import { RefusalBand } from "./Problems";

/** Shows a resource's own text: its frontmatter as written above its rendered body, or its redacted declaration. */
export function Preview({ id, version }: { id: string; version: unknown }) {
  const { value, error } = useRead(() => load(id), version);
  const holder = useRef<HTMLDivElement>(null);
  const body = useTranslated(value?.body ?? "").join("\n\n");
  useLayoutEffect(() => {
    if (value) holder.current?.replaceChildren(value.render(body));
  }, [value, body]);
  if (error) return <RefusalBand error={error} />;
  if (!value) return null;
  const written = value.declaration ?? value.frontmatter;
  return (
    <div class="stack">
      <Facts facts={[[t().resources.file, value.path && <code>{value.path}</code>]]} />
      {written && <pre>{written}</pre>}
      <div class="markdown" ref={holder} />
    </div>
  );
}

async function load(id: string) {
  const renderer = import("./markdown").catch(() => Promise.reject(new Refused("unreachable")));
  const [document, { renderMarkdown }] = await Promise.all([get("document", { id }), renderer]);
  return { ...document, render: renderMarkdown };
}
