import { useEffect, useState } from "preact/hooks";
import type { OperationRow } from "../wire/schema";
import { runningOperations } from "./tables";
import { FEEDBACK_MS } from "./waiting";

/** Says whether `key` has stayed the same, and set, for long enough to be worth showing. */
export function useLasting(key: string | undefined): boolean {
  const [lasted, setLasted] = useState<string>();
  useEffect(() => {
    const timer = setTimeout(() => setLasted(key), FEEDBACK_MS);
    return () => clearTimeout(timer);
  }, [key]);
  return key !== undefined && lasted === key;
}

/** Returns the running operation that passes `test`, once it has lasted long enough to be worth showing. */
export function useSlowOperation(test: (row: OperationRow) => boolean): OperationRow | undefined {
  const row = runningOperations.value.find(test);
  return useLasting(row?.id) ? row : undefined;
}
