/** Names for unions that the generated schema spells out in place. */
import type { Changes, ResourceRow } from "./schema";
import { KINDS } from "./tables";

export type Kind = ResourceRow["kind"];
export type PageRow = Changes["put"][number];

export { KINDS };

export type Json = Record<string, unknown>;

export const perKind = <Value>(make: () => Value) =>
  Object.fromEntries(KINDS.map((kind) => [kind, make()])) as Record<Kind, Value>;

export const isUsable = ({ standing }: ResourceRow) => standing === "on" || standing === "on-demand";
