/** Sets the page's theme and language: the harness's inside the harness, and otherwise the user's own choice. */
import { computed, signal } from "@preact/signals";
import { setLanguage } from "../i18n";
import { frame } from "../live/place";
import { language, theme } from "../live/preferences";
import tokens from "../ui/tokens.css?inline";
import type { Appearance, FromFrame } from "../wire/frameMessages";

/** The page shows in its own colours if the harness has not answered by then. */
const HARNESS_ANSWER_MS = 500;

const root = document.documentElement;
const darkSystem = matchMedia("(prefers-color-scheme: dark)");
const isSystemDark = signal(darkSystem.matches);
const fromHarness = signal<Appearance | undefined>(undefined);

const scheme = computed(() => {
  const own = theme.value !== "system" ? theme.value : isSystemDark.value ? "dark" : "light";
  return fromHarness.value?.scheme ?? own;
});
const shownLanguage = computed(
  () => fromHarness.value?.language ?? (language.value === "system" ? navigator.language : language.value),
);

/** Resolves when the first paint would be right. */
export async function followAppearance(): Promise<void> {
  darkSystem.onchange = () => {
    isSystemDark.value = darkSystem.matches;
  };
  if (frame) await joinHarness(frame);
  scheme.subscribe((value) => {
    root.dataset.scheme = value;
  });
  await new Promise((resolve) => shownLanguage.subscribe((value) => setLanguage(value).then(resolve, resolve)));
}

function joinHarness(place: string): Promise<void> {
  const post = (message: FromFrame) => parent.postMessage(message, location.origin);
  root.dataset.place = place;
  // On the window, this runs after an open dialog has had the key.
  addEventListener("keydown", (event) => {
    const isClearingSearch =
      (event.target as HTMLInputElement).type === "search" && (event.target as HTMLInputElement).value;
    if (event.key !== "Escape" || event.defaultPrevented || event.isComposing || isClearingSearch) return;
    post({ type: "loadout:escape" });
  });
  return new Promise((resolve) => {
    addEventListener("message", ({ source, origin, data }: MessageEvent<Appearance | undefined>) => {
      if (source !== parent || origin !== location.origin || data?.type !== "loadout:appearance") return;
      for (const [name, value] of Object.entries(data.variables)) root.style.setProperty(name, value);
      fromHarness.value = data;
      resolve();
    });
    post({ type: "loadout:ready", variables: tokens.match(/--dsw?-[\w-]+/g) ?? [] });
    setTimeout(resolve, HARNESS_ANSWER_MS);
  });
}
