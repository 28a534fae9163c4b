import { useLayoutEffect, useState } from "preact/hooks";
import type { Refused } from "./api";
import { connection } from "./socket";
import { reading } from "./waiting";

interface Read<Value> {
  value?: Value;
  error?: Refused;
}

/** Loads what is not in a row. It loads again when `version` changes, and shows the old value meanwhile. */
export function useRead<Value>(load: () => Promise<Value>, version: unknown): Read<Value> {
  const [read, setRead] = useState<Read<Value>>({});
  const isLive = connection.value === "live";
  // Not after the paint: a change that ends within the frame must find its refresh already under way.
  useLayoutEffect(() => {
    let isWanted = true;
    if (isLive) {
      reading.during(load).then(
        (value) => isWanted && setRead({ value }),
        (error) => isWanted && setRead({ error }),
      );
    }
    return () => {
      isWanted = false;
    };
  }, [version, isLive]);
  return read;
}
