/** Defines what the two halves of the bridge say to each other about notices. The daemon has no part in it. */

/** Holds one text in each of the harness's languages. */
export interface Words {
  en: string;
  zh: string;
}

/** Tells the user something, as plain text. `prompt` is a message of theirs that was not sent. */
export interface Notice {
  id: number;
  severity: "error" | "warning" | "info";
  title: Words;
  detail: Words;
  prompt: string | undefined;
}

/**
 * Locates the socket of one `session`, relative to the harness's page.
 *
 * The host half sends all of that session's notices whenever they change. The page sends the id of one to dismiss.
 */
export const NOTICES_PATH = "loadout/notices";
