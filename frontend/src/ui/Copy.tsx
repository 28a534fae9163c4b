import { useState } from "preact/hooks";
import { t } from "../i18n";
import type { Look } from "./Button";
import { Button } from "./Button";

/** Copies text. A browser has no clipboard for a page that came over plain HTTP from another machine. */
export function Copy({ text, label, look = "quiet" }: { text: string; label?: string; look?: Look }) {
  const [copied, setCopied] = useState<string>();
  if (!navigator.clipboard) return null;
  return (
    <Button look={look} onClick={() => navigator.clipboard.writeText(text).then(() => setCopied(text))}>
      {label ?? t().copy}
      {copied === text && <span aria-hidden="true"> ✓</span>}
    </Button>
  );
}
