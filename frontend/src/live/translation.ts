/** Translates the texts on show. They are asked for together, and only while they are on show. */
import { computed, signal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { t } from "../i18n";
import type { Passage } from "../wire/schema";
import { post, type Refused } from "./api";
import { announce } from "./changes";
import { textView } from "./preferences";
import { daemon, tables } from "./tables";

const GATHER_MS = 150;
const AT_ONCE = 40;
const LONGEST = 200_000;

export const canTranslate = computed(() => daemon.value?.settings.translation ?? false);
const view = computed(() => (canTranslate.value ? textView.value : "original"));
/** Lists what could mend a failure. Nothing more is asked until one of these has changed. */
const attempt = computed(() => [view.value, t().locale, ...tables.harnesses.value.keys()].join());

const known = signal<ReadonlyMap<string, Passage[]>>(new Map());
const wanted = new Set<{ text: string }>();
let [isAsking, failedAttempt] = [false, ""];

const currentLanguage = () => (t().locale === "en" ? "en" : "zh");

export function forgetTranslations(): void {
  known.value = new Map();
}

/** Returns the text as the user has chosen to see it, by passage. The original stands in until it is translated. */
export function useTranslated(text: string): string[] {
  const passages = view.value === "original" ? [] : known.value.get(currentLanguage() + text);
  useEffect(() => {
    if (passages || !text.trim() || text.length > LONGEST) return;
    const request = { text };
    wanted.add(request);
    void askSoon();
    return () => void wanted.delete(request);
  }, [text, passages === undefined, attempt.value]);
  if (!passages?.some(({ translated }) => translated)) return [text];
  return passages.flatMap(({ original, translated }) =>
    !translated ? original : view.value === "both" ? [translated, original] : translated,
  );
}

async function askSoon(): Promise<void> {
  if (isAsking) return;
  isAsking = true;
  try {
    while (failedAttempt !== attempt.value) {
      await new Promise((resolve) => setTimeout(resolve, GATHER_MS));
      const language = currentLanguage();
      const texts = [...new Set([...wanted].map(({ text }) => text))]
        .filter((text) => !known.value.has(language + text))
        .slice(0, AT_ONCE);
      if (texts.length === 0) return;
      const answers = await post("translate", { language, texts });
      known.value = new Map([
        ...known.value,
        ...texts.map((text, at) => [language + text, answers[at] ?? []] as const),
      ]);
    }
  } catch (error) {
    failedAttempt = attempt.value;
    announce(error as Refused);
  } finally {
    isAsking = false;
  }
}
