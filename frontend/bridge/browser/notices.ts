/** Shows a session's notices above its composer, as plain text. They come from the host half, not from the daemon. */
import { NOTICES_PATH, type Notice, type Words } from "../noticeMessages";
import type { DockSession, HarnessPage } from "./adapter";
import type { Translate } from "./strings";

/** The wait before connecting again doubles from the first of these up to the second. */
const FIRST_RETRY_MS = 1000;
const LONGEST_RETRY_MS = 15_000;
const CLASS = "dsh-loadout-notices";
const STYLE = `
.${CLASS} {
  box-sizing: border-box; flex: none; margin: 0 auto; display: flex; flex-direction: column; gap: 6px;
  width: calc(100% - 2 * var(--dsh-composer-side-clearance, 0px)); max-width: var(--dsh-composer-card-max-width);
  font-size: 13px; line-height: 20px; color: var(--dsw-alias-label-primary);
}
.${CLASS} ul { display: flex; flex-direction: column; gap: 6px; max-height: 36vh; margin: 0; padding: 0; overflow-y: auto }
.${CLASS} > button { align-self: flex-end }
.${CLASS} li {
  display: flex; flex-wrap: wrap; align-items: flex-start; justify-content: flex-end; gap: 0 8px; padding: 8px 8px 8px 12px;
  background: var(--dsw-alias-bg-module-platform); border-radius: var(--dsw-radius-md);
  border-left: 3px solid var(--dsw-alias-state-business-primary);
}
.${CLASS} li[data-severity="warning"] { border-color: var(--dsw-alias-state-warn-primary) }
.${CLASS} li[data-severity="error"] { border-color: var(--dsw-alias-state-error-primary) }
.${CLASS} li > div { flex: 1 1 200px; min-width: 0; padding: 4px 0; white-space: pre-wrap; overflow-wrap: anywhere }
.${CLASS} strong { font-weight: 600 }
.${CLASS} p { margin: 0; color: var(--dsw-alias-label-secondary) }
.${CLASS} blockquote {
  margin: 6px 0 0; padding: 4px 8px; max-height: 80px; overflow-y: auto;
  background: var(--dsw-alias-bg-base); border-radius: var(--dsw-radius-sm);
}`;

/** Gives `show` a session's notices whenever they change, also after a lost connection. */
function follow(session: string, show: (notices: Notice[]) => void) {
  const address = new URL(`${NOTICES_PATH}?${new URLSearchParams({ session })}`, document.baseURI);
  address.protocol = address.protocol.replace("http", "ws");
  let socket: WebSocket;
  let retry: ReturnType<typeof setTimeout> | undefined;
  let delay = FIRST_RETRY_MS;
  function connect(): void {
    socket = new WebSocket(address);
    socket.onmessage = ({ data }) => {
      delay = FIRST_RETRY_MS;
      show(JSON.parse(data));
    };
    socket.onclose = () => {
      retry = setTimeout(connect, delay);
      delay = Math.min(2 * delay, LONGEST_RETRY_MS);
    };
  }
  connect();
  return {
    dismiss: (id: number) => socket.readyState === WebSocket.OPEN && socket.send(String(id)),
    stop(): void {
      clearTimeout(retry);
      socket.onmessage = socket.onclose = null;
      // The browser logs an error for a socket that is closed while it opens.
      if (socket.readyState === WebSocket.CONNECTING) socket.onopen = () => socket.close();
      else socket.close();
    },
  };
}

export function noticeList(page: HarnessPage, t: Translate) {
  const { React } = page;
  const element = React.createElement;
  const widgets = page.widgets();
  const inPageLanguage = (words: Words) => (page.appearance().language.startsWith("zh") ? words.zh : words.en);

  return function Notices({ session, addToDraft }: DockSession) {
    const [notices, setNotices] = React.useState<Notice[]>([]);
    const channel = React.useRef<ReturnType<typeof follow>>();
    React.useEffect(() => {
      channel.current = follow(session, setNotices);
      return channel.current.stop;
    }, [session]);

    function dismiss(id: number): void {
      channel.current?.dismiss(id);
      setNotices((shown) => shown.filter((notice) => notice.id !== id));
    }

    function restore(id: number, prompt: string): void {
      addToDraft(prompt);
      dismiss(id);
    }

    function dismissAll(): void {
      for (const { id } of notices) dismiss(id);
    }

    const item = ({ id, severity, title, detail, prompt }: Notice) =>
      element(
        "li",
        { key: id, "data-severity": severity },
        element(
          "div",
          null,
          element("strong", null, inPageLanguage(title)),
          element("p", null, inPageLanguage(detail)),
          prompt && element("blockquote", { tabIndex: 0 }, prompt),
        ),
        prompt && widgets.button({ label: t("restore"), title: t("restore"), onClick: () => restore(id, prompt) }),
        widgets.button({ label: t("dismiss"), title: t("dismiss"), onClick: () => dismiss(id) }),
      );
    if (notices.length === 0) return null;
    return element(
      "section",
      { className: CLASS, "aria-label": t("notices"), "aria-live": "polite" },
      element("style", null, STYLE),
      notices.length > 2 && widgets.button({ label: t("dismissAll"), title: t("dismissAll"), onClick: dismissAll }),
      // The latest comes first, so that it is never scrolled out of sight.
      element("ul", null, notices.toReversed().map(item)),
    );
  };
}
