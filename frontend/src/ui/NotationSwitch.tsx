import { t } from "../i18n";
import { Segmented } from "./Segmented";

/** Chooses between an editor's form and its JSON. */
export function NotationSwitch({ isJson, onChange }: { isJson: boolean; onChange: (view: "form" | "json") => void }) {
  return <Segmented label={t().view} options={t().notations} value={isJson ? "json" : "form"} onChange={onChange} />;
}
