/** Gives the page its words. Only the language that is wanted is loaded, before anything is shown. */
import { signal } from "@preact/signals";
import type { Strings } from "./en";

const strings = signal<Strings>();
let wanted = "en";

/** Returns the page's strings. A component that calls it follows the language. */
export const t = (): Strings => strings.value as Strings;

export async function setLanguage(language: string): Promise<void> {
  wanted = language;
  const chosen = language.startsWith("zh") ? (await import("./zh")).zh : (await import("./en")).en;
  if (wanted !== language) return;
  strings.value = chosen;
  document.documentElement.lang = chosen.locale;
}
