import { t } from "../i18n";
import { Button } from "./Button";

/** A browser has no clipboard for a page that came over plain HTTP from another machine. */
export function Copy({ text, label }: { text: string; label?: string }) {
  if (!navigator.clipboard) return null;
  return (
    <Button look="quiet" onClick={() => navigator.clipboard.writeText(text)}>
      {label ?? t().servers.copy}
    </Button>
  );
}
