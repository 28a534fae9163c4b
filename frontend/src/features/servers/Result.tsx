import "./Result.css";
import { useState } from "preact/hooks";
import { t } from "../../i18n";
import type { Refused } from "../../live/api";
import { useLasting } from "../../live/useLasting";
import { isObject } from "../../ui/json";
import { RefusalBand } from "../../ui/Problems";
import { Segmented } from "../../ui/Segmented";
import type { Trial } from "../../wire/schema";
import type { Json } from "../../wire/words";

const SHOWN_CHARACTERS = 60_000;

export function Result({ isBusy, value: trial, error }: { isBusy: boolean; value?: Trial; error?: Refused }) {
  const words = t().servers;
  const [view, setView] = useState<"rendered" | "raw">("rendered");
  const isSlow = useLasting(isBusy ? "busy" : undefined);
  const blocks = view === "rendered" ? blocksOf(trial?.result) : [];
  return (
    <section class="stack" aria-label={words.result} aria-live="polite">
      {isSlow && <span class="spinner" />}
      {error && <RefusalBand error={error} />}
      {trial && (
        <>
          <div class="row">
            <Segmented
              label={words.result}
              options={words.results}
              value={view}
              onChange={(chosen) => setView(chosen)}
            />
            <span class="muted">
              {[words.took(trial.milliseconds), trial.throughHarness && words.throughHarness]
                .filter(Boolean)
                .join(" · ")}
            </span>
          </div>
          {trial.isError && <p class="field-error">{words.toolError}</p>}
          {blocks.length > 0 ? blocks.map((block) => <Block key={block} block={block} />) : <Text text={trial.raw} />}
        </>
      )}
    </section>
  );
}

/** Returns a tool's content, a resource's contents or a prompt's messages. */
function blocksOf(result: Json | null | undefined): Json[] {
  const listed = result?.content ?? result?.contents ?? result?.messages;
  const unwrapped = (block: Json) => [block.content, block.resource].find(isObject);
  return (Array.isArray(listed) ? listed : []).filter(isObject).map((block) => {
    const inner = unwrapped(block) ?? block;
    return unwrapped(inner) ?? inner;
  });
}

/** Shows one block. Text stays text, and an image is shown only from the bytes that came with it. */
function Block({ block }: { block: Json }) {
  const { text, mimeType, data = block.blob, uri, type } = block;
  if (typeof data === "string" && /^image\/[\w+.-]+$/.test(String(mimeType))) {
    return <img class="trial-image" alt={String(mimeType)} src={`data:${mimeType};base64,${data}`} />;
  }
  const said = typeof text === "string" ? text : `[${[mimeType ?? type, uri].filter(Boolean).join(" ")}]`;
  return <Text text={said.length > SHOWN_CHARACTERS ? `${said.slice(0, SHOWN_CHARACTERS)}…` : said} />;
}

function Text({ text }: { text: string }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it.
    <pre class="trial-text" tabIndex={0}>
      {text}
    </pre>
  );
}
