/** Shows our page in an iframe, and passes messages between it and the harness's page. */
import type { Appearance, FromFrame } from "../../src/wire/frameMessages";
import type { HarnessPage } from "./adapter";

const FILL = { display: "block", width: "100%", height: "100%", border: 0 };

export type Frame = ReturnType<typeof frameComponent>;

/** Makes the iframe's component. Only a dialog gives it `close`. `query` tells our page where it is. */
export function frameComponent(page: HarnessPage, title: () => string) {
  const { React } = page;
  return function Frame({ close, query }: { close?: () => void; query?: Record<string, string> }) {
    const frame = React.useRef<HTMLIFrameElement>(null);
    const latestClose = React.useRef(close);
    latestClose.current = close;

    React.useEffect(() => {
      let wantedVariables: string[] = [];
      const sendAppearance = () => {
        const style = getComputedStyle(document.body);
        const appearance: Appearance = {
          type: "loadout:appearance",
          ...page.appearance(),
          variables: Object.fromEntries(wantedVariables.map((name) => [name, style.getPropertyValue(name)])),
        };
        frame.current?.contentWindow?.postMessage(appearance, location.origin);
      };
      const onMessage = ({ source, origin, data }: MessageEvent<FromFrame | undefined>) => {
        if (source !== frame.current?.contentWindow || origin !== location.origin) return;
        if (data?.type === "loadout:escape") latestClose.current?.();
        if (data?.type !== "loadout:ready") return;
        wantedVariables = data.variables;
        sendAppearance();
      };
      const unsubscribe = page.onAppearanceChange(sendAppearance);
      addEventListener("message", onMessage);
      return () => {
        removeEventListener("message", onMessage);
        unsubscribe();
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
