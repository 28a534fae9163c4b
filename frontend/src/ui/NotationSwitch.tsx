import { t } from "../i18n";
import { Segmented } from "./Segmented";

interface Props {
  label?: string;
  isJson: boolean;
  onChange(view: "form" | "json"): void;
}

/** Chooses between a form and its JSON. */
export function NotationSwitch({ label = t().view, isJson, onChange }: Props) {
  return <Segmented label={label} options={t().notations} value={isJson ? "json" : "form"} onChange={onChange} />;
}
