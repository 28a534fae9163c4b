/** Says whose switches a part of the page shows: the global ones, or those of one scope or one preset. */
import { createContext } from "preact";
import { useContext } from "preact/hooks";

export type Target = { workspace: string; preset?: undefined } | { preset: string; workspace?: undefined };

export const TargetContext = createContext<Target | undefined>(undefined);

export const useTarget = () => useContext(TargetContext);
