import "./Header.css";
import { t } from "../i18n";
import { frame } from "../live/place";
import { hrefOf, route, VIEWS } from "../live/route";
import { connection } from "../live/socket";
import { daemon, tables } from "../live/tables";

export function Header() {
  return (
    <header class="header row">
      {!frame && <strong class="header-brand">Loadout</strong>}
      <nav class="grows">
        {VIEWS.map((view) => (
          <a key={view} href={hrefOf({ view })} aria-current={view === route.value.view ? "page" : undefined}>
            {t().views[view]}
          </a>
        ))}
      </nav>
      {connection.value === "live" && <HarnessState />}
    </header>
  );
}

function HarnessState() {
  const isConnected = tables.harnesses.value.size > 0;
  const words = t().harness;
  const offersLink = !isConnected && !daemon.value?.linked;
  return (
    <span class="header-state row">
      <span class="dot" data-tone={isConnected ? "good" : "idle"} />
      <span class="clipped">{isConnected ? words.connected : words.absent}</span>
      {offersLink && <a href={hrefOf({ view: "settings" })}>{words.link}</a>}
    </span>
  );
}
