import type { ComponentChildren } from "preact";
import { useRef } from "preact/hooks";
import { closeDialog } from "../live/route";
import { useRead } from "../live/useRead";
import { Dialog } from "./Dialog";
import { RefusalBand } from "./Problems";

interface Props<Value> {
  title: string;
  load(): Promise<Value>;
  children(value: Value): ComponentChildren;
}

/** Loads what an editor starts from, once: a later reading would lose the draft, or hide an edit made outside. */
export function ReadOnce<Value>({ title, load, children }: Props<Value>) {
  const first = useRef<{ value: Value }>(undefined);
  const { value, error } = useRead(async () => first.current ?? { value: await load() }, undefined);
  first.current ??= value;
  if (first.current) return children(first.current.value);
  return error ? (
    <Dialog title={title} size="confirm" onClose={closeDialog}>
      <RefusalBand error={error} />
    </Dialog>
  ) : null;
}
