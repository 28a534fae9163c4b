import { t } from "../../i18n";
import { get } from "../../live/api";
import { daemon } from "../../live/tables";
import { useRead } from "../../live/useRead";
import { Facts } from "../../ui/Facts";
import type { ResourceRow } from "../../wire/schema";

export function PersonaReport({ row: { id } }: { row: ResourceRow }) {
  const words = t().authoring;
  const { value } = useRead(() => get("persona", { id }), daemon.value?.scans);
  if (!value) return null;
  const { route, allow, deny } = value.terms;
  return (
    <Facts
      facts={[
        [words.model, [route.provider, route.model].filter(Boolean).join(" · ") || words.parents],
        [words.effort, route.effort],
        [words.allowed, allow && (t().list(allow) || "–")],
        [words.denied, t().list(deny)],
      ]}
    />
  );
}
