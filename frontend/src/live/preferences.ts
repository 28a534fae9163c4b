/** Keeps the choices that belong to this browser. Other open tabs follow them. */
import { type Signal, signal } from "@preact/signals";

export const layout = remembered("layout", ["grid", "list"]);
export const theme = remembered("theme", ["system", "light", "dark"]);
export const language = remembered("language", ["system", "en", "zh"]);
export const textView = remembered("text", ["translated", "original", "both"]);
export const firstRun = remembered("first-run", ["offered", "dismissed"]);

/** Makes a signal that the browser stores. The first choice is the default. */
function remembered<const Choice extends string>(name: string, choices: [Choice, ...Choice[]]): Signal<Choice> {
  const key = `loadout:${name}`;
  const stored = () => choices.find((choice) => choice === localStorage.getItem(key)) ?? choices[0];
  const chosen = signal(stored());
  chosen.subscribe((value) => value !== stored() && localStorage.setItem(key, value));
  addEventListener("storage", () => {
    chosen.value = stored();
  });
  return chosen;
}
