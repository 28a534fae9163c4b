import type { FunctionComponent } from "preact";
import { Refused } from "../live/api";
import { useRead } from "../live/useRead";
import { RefusalBand } from "./Problems";

/** Makes a component whose script is fetched when it is first shown. */
export function lazily<Props extends object>(load: () => Promise<FunctionComponent<Props>>): FunctionComponent<Props> {
  let Loaded: FunctionComponent<Props> | undefined;
  async function fetchOnce(): Promise<void> {
    Loaded ??= await load().catch(() => Promise.reject(new Refused("unreachable")));
  }
  return (props) => {
    const { error } = useRead(fetchOnce, undefined);
    return Loaded ? <Loaded {...props} /> : error ? <RefusalBand error={error} /> : null;
  };
}
