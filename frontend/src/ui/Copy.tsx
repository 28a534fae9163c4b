import { useState } from "preact/hooks";
import { t } from "../i18n";
import type { Look } from "./Button";
import { Button } from "./Button";

interface Props {
  text: string;
  label?: string;
  look?: Look;
  onCopied?(): void;
}

/** Copies text. A browser has no clipboard for a page that came over plain HTTP from another machine. */
export function Copy({ text, label, look = "quiet", onCopied }: Props) {
  const [copied, setCopied] = useState<string>();
  if (!navigator.clipboard) return null;
  return (
    <Button
      look={look}
      onClick={() =>
        navigator.clipboard
          .writeText(text)
          .then(() => setCopied(text))
          .then(onCopied)
      }
    >
      {label ?? t().copy}
      {copied === text && <span aria-hidden="true"> ✓</span>}
    </Button>
  );
}
