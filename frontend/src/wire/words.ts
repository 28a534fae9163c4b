/** Names the unions that the generated schema spells out in place, and reads the generated tables. */
import type { Changes, OperationRow, ResourceRow } from "./schema";
import { ACTIONS, type EFFECTS, KINDS, TRAITS } from "./tables";

export type Kind = ResourceRow["kind"];
export type Status = ResourceRow["standing"];
export type DocumentKind = { [Each in Kind]: (typeof TRAITS)[Each]["isDocument"] extends true ? Each : never }[Kind];
export type PageRow = Changes["put"][number];

export { KINDS, TRAITS };

export type Json = Record<string, unknown>;

export const perKind = <Value>(make: (kind: Kind) => Value) =>
  Object.fromEntries(KINDS.map((kind) => [kind, make(kind)])) as Record<Kind, Value>;

export const isDocument = (kind: Kind): kind is DocumentKind => TRAITS[kind].isDocument;

/** The generated table leaves out each trait that is at its default. */
interface ActionTraits {
  words: string;
  subjects?: "place-first" | "old-and-new";
  note?: keyof typeof EFFECTS;
}

export const traitsOf = (action: OperationRow["action"]): ActionTraits => ACTIONS[action];

export const isUsable = ({ standing }: ResourceRow) => standing === "on" || standing === "on-demand";
