/** Holds what the page has to tell the user about changes that have ended. */
import { signal } from "@preact/signals";
import type { Outcome } from "../wire/schema";
import type { Refused } from "./api";

const MOST_AT_ONCE = 3;

/** `reread` means that the folders were read again, which is no operation. */
export type Notice = Outcome | Refused | "reread";

export const notices = signal<Notice[]>([]);

/** Shows a notice. A success replaces earlier ones, which Activity still has. A failure stays until it is read. */
export function notify(notice: Notice): void {
  notices.value = [...notices.value.filter((other) => other instanceof Error), notice].slice(-MOST_AT_ONCE);
}

export function dismiss(notice: Notice): void {
  notices.value = notices.value.filter((other) => other !== notice);
}
