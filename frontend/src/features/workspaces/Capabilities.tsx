/** Shows the scope of the session's workspace. The composer's dialog shows nothing else. */
import "./Capabilities.css";
import { useState } from "preact/hooks";
import { t } from "../../i18n";
import { tokenCost } from "../../i18n/phrases";
import { get, post } from "../../live/api";
import { announce } from "../../live/changes";
import { TargetContext } from "../../live/selection";
import { daemon } from "../../live/tables";
import { useRead } from "../../live/useRead";
import { Band } from "../../ui/Band";
import { Button } from "../../ui/Button";
import { Disclosure } from "../../ui/Disclosure";
import { Empty } from "../../ui/Empty";
import { Paged } from "../../ui/Paged";
import { Problems, RefusalBand } from "../../ui/Problems";
import { SearchBox } from "../../ui/SearchBox";
import { Switch } from "../../ui/Switch";
import { search } from "../../ui/search";
import type { ResourceRow, SuiteRow } from "../../wire/schema";
import { KINDS } from "../../wire/words";
import { cardHere } from "./cardHere";
import { RowDetail } from "./RowDetail";
import { SwitchAll } from "./SwitchAll";
import { totalOf } from "./TokenBar";
import { isSwitchableHere, type Part, rowsOf, useSelection } from "./useSelection";

type Row = ResourceRow | SuiteRow;

const OPEN_AT_FIRST: Part[] = ["skills", "mcp"];
const PARTS = [...new Set<Part>([...OPEN_AT_FIRST, ...KINDS, "suites"])];

export function Capabilities({ workspace, session }: { workspace: string; session: string }) {
  const words = t().workspaces;
  const { selected, error } = useSelection({ workspace });
  const { value: choice } = useRead(() => get("sessions/choice", { session }), daemon.value?.selections);
  const [query, setQuery] = useState("");
  if (!selected) return error ? <RefusalBand error={error} /> : null;
  const groups = PARTS.map((part): [Part, Row[]] => [part, search(rowsOf(selected, part), query)]).filter(
    ([, rows]) => rows.length > 0,
  );
  return (
    <TargetContext.Provider value={{ workspace }}>
      <main class="capabilities stack">
        {choice?.preset && (
          <Band
            tone="warn"
            actions={
              <Button onClick={() => post("sessions/choose", { session, preset: null }).catch(announce)}>
                {words.backToScope}
              </Button>
            }
          >
            {words.usesPreset(choice.preset.name)}
          </Band>
        )}
        <Problems problems={selected.view.problems} />
        <SearchBox label={t().search} value={query} onInput={setQuery} />
        <div class="capabilities-groups grows">
          {groups.length === 0 &&
            (query ? <Empty title={t().noMatch} /> : <Empty title={words.nothing} hint={words.nothingHint} />)}
          {groups.map(([part, rows]) => (
            <Disclosure
              key={part}
              startsOpen={OPEN_AT_FIRST.includes(part)}
              isForcedOpen={query !== ""}
              summary={
                <>
                  <strong>{part === "suites" ? words.suites : t().tabs[part]}</strong>
                  <span class="muted">{`${rows.filter(({ enabled }) => enabled).length} / ${rows.length}`}</span>
                </>
              }
            >
              <Paged rows={rows}>{(row) => <Line key={row.id} row={row} off={selected.off} />}</Paged>
            </Disclosure>
          ))}
        </div>
        <footer class="row">
          <strong class="grows">{tokenCost(totalOf(selected.view.tokens)) || t().tokens("0")}</strong>
          <SwitchAll groups={groups} />
        </footer>
      </main>
    </TargetContext.Provider>
  );
}

function Line({ row, off }: { row: Row; off: ReadonlySet<string> }) {
  const [isOpen, setOpen] = useState(false);
  const { name, tag, state, tone, cost } = cardHere(row);
  // The chip shows only what was chosen here.
  const isDeferredEverywhere = row.table === "resources" && row.standing === "on-demand" && !row.onDemand;
  return (
    <article class="stack" aria-label={name}>
      <div class="row">
        <button type="button" class="grows row" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          <span class="clipped">{name}</span> {tag && <span class="tag">{tag}</span>}
          <span class="grows muted clipped">{tone === "good" && !isDeferredEverywhere ? cost : state}</span>
        </button>
        {isSwitchableHere(row) && <Switch row={row} />}
      </div>
      {isOpen && <RowDetail row={row} off={off} />}
    </article>
  );
}
