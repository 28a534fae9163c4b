/** Sentences that are put together from rows. */
import type { Counts, OperationRow } from "../wire/schema";
import { KINDS } from "../wire/words";
import { t } from ".";

/** An estimate, so it is rounded. Nothing is said of what costs nothing. */
export function tokenCost(tokens: number): string {
  if (tokens === 0) return "";
  const rounded = tokens < 995 ? String(Number(tokens.toPrecision(2))) : `${(tokens / 1000).toFixed(1)}k`;
  return t().tokens(rounded);
}

export function contentsOf(counts: Counts): string {
  return t().list(KINDS.filter((kind) => counts[kind]).map((kind) => t().countOf(kind, counts[kind])));
}

export function deedOf({ action, subjects, count }: OperationRow): string {
  const more = count - subjects.length;
  return `${t().actions[action]} ${t().list(subjects)}${more > 0 ? t().andMore(more) : ""}`;
}

/** The time alone for today, and the date too for any other day. */
export function momentOf(seconds: number): string {
  const moment = new Date(seconds * 1000);
  const isToday = moment.toDateString() === new Date().toDateString();
  return moment.toLocaleString(t().locale, { dateStyle: isToday ? undefined : "medium", timeStyle: "short" });
}
