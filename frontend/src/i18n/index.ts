/** The page's words. Only the language that is wanted is loaded, before anything is shown. */
import { signal } from "@preact/signals";
import type { Strings } from "./en";

const strings = signal<Strings>();
let wanted = "en";

/** Reading it in a component makes that component follow the language. */
export const t = (): Strings => strings.value as Strings;

export async function speak(language: string): Promise<void> {
  wanted = language;
  const chosen = language.startsWith("zh") ? (await import("./zh")).zh : (await import("./en")).en;
  if (wanted !== language) return;
  strings.value = chosen;
  document.documentElement.lang = chosen.locale;
}
