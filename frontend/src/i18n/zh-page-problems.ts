/** Translates problems and phrases for the page, which fetches the phrases' script when the first one is shown. */
import { signal } from "@preact/signals";
import type { Phrased, Problem } from "../wire/schema";
import { type PhraseLookup, translatePhrase, translateProblem } from "./zh-problems";

const phraseTable = signal<typeof import("./zh-facts")>();

/** Gives nothing until the script has come, if it cannot come, and for a code from a newer daemon. */
const lookUp: PhraseLookup = (code) => {
  if (!phraseTable.value) {
    import("./zh-facts").then(
      (loaded) => {
        phraseTable.value = loaded;
      },
      () => {},
    );
  }
  return phraseTable.value?.PHRASES[code];
};

export const phraseInChinese = (phrase: Phrased) => translatePhrase(phrase, lookUp);

export const problemInChinese = (problem: Problem) => translateProblem(problem, lookUp);
