/** Declares what the harness's page and our frame inside it post to each other. None of it leaves the browser. */

export interface Appearance {
  type: "loadout:appearance";
  scheme: "light" | "dark";
  language: string;
  /** Carries the harness's own CSS variables, so that the page follows a custom theme too. */
  variables: Record<string, string>;
}

/** `ready` asks for the appearance, naming the variables that the page uses. `escape` is a key we had no use for. */
export type FromFrame = { type: "loadout:ready"; variables: string[] } | { type: "loadout:escape" };
