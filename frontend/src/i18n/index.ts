/** The page's words. English ships with the page; Chinese is loaded when it is wanted. */
import { signal } from "@preact/signals";
import { en, type Strings } from "./en";

const strings = signal<Strings>(en);
let wanted = "en";

/** Reading it in a component makes that component follow the language. */
export const t = (): Strings => strings.value;

export async function speak(language: string): Promise<void> {
  wanted = language;
  const chosen = language.startsWith("zh") ? (await import("./zh")).zh : en;
  if (wanted !== language) return;
  strings.value = chosen;
  document.documentElement.lang = chosen.locale;
}
