import "./Tools.css";
import { useState } from "preact/hooks";
import { t } from "../../i18n";
import { formatTime, tokenCost, usageOf } from "../../i18n/phrases";
import { change } from "../../live/changes";
import { Band } from "../../ui/Band";
import { Button } from "../../ui/Button";
import { Prose } from "../../ui/Prose";
import type { ResourceRow, ServerDetail, ToolView } from "../../wire/schema";
import { isUsable } from "../../wire/words";
import { ToolTrial } from "./ToolTrial";

const ROWS_AT_FIRST = 8;
const ROWS_AT_A_TIME = 200;

export function Tools({ row, detail }: { row: ResourceRow; detail: ServerDetail }) {
  const words = t().servers;
  const [query, setQuery] = useState("");
  const [limit, setLimit] = useState(ROWS_AT_FIRST);
  const matching = detail.tools.filter(({ name }) => name.toLowerCase().includes(query.trim().toLowerCase()));
  const isStale = row.service?.health !== "connected" && detail.listedAt;
  return (
    <section class="stack" aria-label={words.toolsTitle}>
      <div class="tools-head row">
        <h3>{words.toolsTitle}</h3>
        <span class="grows clipped muted">{isStale && words.lastSeen(formatTime(isStale))}</span>
        {detail.tools.length > ROWS_AT_FIRST && (
          <input
            type="search"
            aria-label={words.filterTools}
            placeholder={words.filterTools}
            value={query}
            onInput={(event) => setQuery(event.currentTarget.value)}
          />
        )}
      </div>
      {detail.tools.some(({ changed }) => changed) && (
        <Band
          tone="warn"
          actions={
            <Button onClick={() => change("mcp-servers/accept-tools", { id: row.id })}>{words.acceptChanges}</Button>
          }
        >
          {words.changedNote}
        </Band>
      )}
      {detail.tools.length === 0 && <p class="muted">{detail.listedAt ? words.noTools : words.needsConnection}</p>}
      <ul>
        {matching.slice(0, limit).map((tool) => (
          <Tool key={tool.name} row={row} tool={tool} />
        ))}
      </ul>
      {matching.length > limit && (
        <div>
          <Button look="quiet" onClick={() => setLimit(limit + ROWS_AT_A_TIME)}>
            {words.more(Math.min(matching.length - limit, ROWS_AT_A_TIME))}
          </Button>
        </div>
      )}
    </section>
  );
}

function Tool({ row, tool }: { row: ResourceRow; tool: ToolView }) {
  const words = t().servers;
  const [isOpen, setOpen] = useState(false);
  const isAllowed = !tool.denied && !tool.limited;
  const note = tool.limited
    ? words.limited(row.origin)
    : tool.gone
      ? words.gone
      : tool.denied
        ? words.denied
        : tokenCost(tool.tokens);
  const toggle = (event: Event) => {
    // The box shows what is saved, so it moves only when the daemon says so.
    event.preventDefault();
    void change("set-mcp-server-tool", {
      suiteId: row.suiteId ?? "",
      serverKey: row.serverKey ?? "",
      tool: tool.name,
      enabled: !isAllowed,
    });
  };
  return (
    <li class="tool">
      <div class="row">
        <input
          type="checkbox"
          aria-label={words.allow(tool.name)}
          checked={isAllowed}
          disabled={tool.limited || !row.switchable}
          onClick={toggle}
        />
        <button
          type="button"
          class="tool-name clipped"
          aria-expanded={isOpen}
          disabled={tool.gone}
          onClick={() => setOpen(!isOpen)}
        >
          {tool.name}
        </button>
        {tool.changed && <span class="tag">{words.changed}</span>}
        <span class="grows clipped muted">
          <Prose text={tool.description} />
        </span>
        <span class="tool-note clipped muted">{note}</span>
      </div>
      {isOpen && (
        <div class="tool-trial stack">
          <p>
            <Prose text={tool.description} />
          </p>
          {tool.usage && <p class="muted">{usageOf(tool.usage)}</p>}
          <ToolTrial id={row.id} tool={tool} canRun={isAllowed && isUsable(row)} />
        </div>
      )}
    </li>
  );
}
