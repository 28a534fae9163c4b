/** The iframe that holds our page, and what passes between it and the harness's page. */
import type { Appearance, FromFrame } from "../../src/wire/frameMessages";
import type { Context, React } from "./harness";

const FILL = { display: "block", width: "100%", height: "100%", border: 0 };

export type Frame = ReturnType<typeof frameComponent>;

/** `close` is given in a dialog, and absent in the full-page panel. `query` tells the page where it is. */
export function frameComponent(React: React, ctx: Context, title: () => string) {
  return function Frame({ close, query }: { close?: () => void; query?: Record<string, string> }) {
    const frame = React.useRef<HTMLIFrameElement>(null);
    const closer = React.useRef(close);
    closer.current = close;

    React.useEffect(() => {
      let wanted: string[] = [];
      const tell = () => {
        const style = getComputedStyle(document.body);
        const appearance: Appearance = {
          type: "loadout:appearance",
          scheme: ctx.theme.getTheme().active.colorScheme,
          language: ctx.locale.getLocale().active,
          variables: Object.fromEntries(wanted.map((name) => [name, style.getPropertyValue(name)])),
        };
        frame.current?.contentWindow?.postMessage(appearance, location.origin);
      };
      const listen = ({ source, origin, data }: MessageEvent<FromFrame | undefined>) => {
        if (source !== frame.current?.contentWindow || origin !== location.origin) return;
        if (data?.type === "loadout:escape") closer.current?.();
        if (data?.type !== "loadout:ready") return;
        wanted = data.variables;
        tell();
      };
      // The harness changes its variables in a listener of its own, which may run after ours.
      const tellSoon = () => void setTimeout(tell);
      const subscriptions = [ctx.on("theme/change", tellSoon), ctx.on("locale/change", tellSoon)];
      addEventListener("message", listen);
      return () => {
        removeEventListener("message", listen);
        for (const dispose of subscriptions) dispose();
      };
    }, []);

    const src = new URL(
      `loadout/?${new URLSearchParams(query ?? { place: close ? "settings" : "panel" })}`,
      document.baseURI,
    ).href;
    // The dialog's focus trap skips an iframe without a tabIndex, and loses track of a Tab that leaves one.
    const wrapAround = () => frame.current?.closest("[role=dialog]")?.querySelector("button")?.focus();
    return React.createElement(
      React.Fragment,
      null,
      React.createElement("iframe", { ref: frame, src, title: title(), tabIndex: 0, style: FILL }),
      close && React.createElement("span", { tabIndex: 0, onFocus: wrapAround }),
    );
  };
}
