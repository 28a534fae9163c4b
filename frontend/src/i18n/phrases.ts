/** Puts sentences together from rows. */

import type { Counts, OperationRow, Progress, Usage } from "../wire/schema";
import type { Kind } from "../wire/words";
import { KINDS, traitsOf } from "../wire/words";
import { t } from ".";
import type { Strings } from "./en";

/** Shortens a count of tokens. The count is an estimate, so it is rounded. */
export const shortCount = (tokens: number) =>
  tokens < 995 ? String(Number(tokens.toPrecision(2))) : `${(tokens / 1000).toFixed(1)}k`;

/** Words a cost in tokens. Nothing is said of what costs nothing. */
export const tokenCost = (tokens: number) => (tokens === 0 ? "" : t().tokens(shortCount(tokens)));

export function contentsOf(counts: Counts): string {
  return t().list(KINDS.filter((kind) => counts[kind]).map((kind) => t().countOf(kind, counts[kind])));
}

export function describeOperation({ action, subjects: given, count }: OperationRow): string {
  const labels: Record<string, string> = t().settings.names;
  const subjects = action === "change-settings" ? given.map((name) => labels[name] ?? name) : given;
  const more = count - subjects.length;
  const [place = "", ...rest] = subjects;
  // A whole path would leave no room for what was changed there.
  const first = place.replace(/^[~/].*\/(?=.)/, "");
  const shape = traitsOf(action).subjects;
  const join = shape === "old-and-new" ? t().oldAndNew : t().list;
  const names = shape === "place-first" && rest.length > 0 ? `${first}: ${join(rest)}` : join(subjects);
  return `${t().action(action)} ${names}${more > 0 ? t().andMore(more) : ""}`.replace("： ", "：");
}

/** Writes the time alone for today, and the date too for any other day. */
export function formatTime(seconds: number): string {
  const moment = new Date(seconds * 1000);
  const isToday = moment.toDateString() === new Date().toDateString();
  return moment.toLocaleString(t().locale, { dateStyle: isToday ? undefined : "medium", timeStyle: "short" });
}

/** Says how many days ago something was last used, for a card. */
export function lastUse({ last }: Usage): string {
  const midnight = (moment: Date) => moment.setHours(0, 0, 0, 0);
  const days = Math.round((midnight(new Date(last * 1000)) - midnight(new Date())) / 86_400_000);
  return t().budget.used(new Intl.RelativeTimeFormat(t().locale, { numeric: "auto" }).format(days, "day"));
}

export function usageOf(usage: Usage | null): string {
  const words = t().budget;
  if (!usage) return words.never;
  const { count, failures, milliseconds, last } = usage;
  const calls =
    milliseconds > 0 && words.calls(`${Math.round((100 * failures) / count)}%`, (milliseconds / count).toFixed(0));
  return [words.uses(count, formatTime(last)), calls].filter(Boolean).join(" · ");
}

export const shortRevision = (revision?: string | null) => revision?.slice(0, 12);

/** Names a kind of resource, or anything else that can be imported or synced. */
export const kindOf = (kind: Kind | keyof Strings["sharing"]["kinds"]) => ({ ...t().tabs, ...t().sharing.kinds })[kind];

export function progressOf({ step, done, total }: Progress): string {
  const amounts = [done, total].filter((amount) => amount !== null);
  const isBytes = amounts.length > 0 && (step === "downloading" || step === "unpacking");
  const [unit, size, digits] = !isBytes ? ["", 1, 0] : Math.max(...amounts) < 1e6 ? ["kB", 1e3, 0] : ["MB", 1e6, 1];
  return `${t().steps[step]} ${amounts.map((amount) => (amount / size).toFixed(digits)).join(" / ")} ${unit}`.trim();
}
