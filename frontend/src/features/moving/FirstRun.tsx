import { t } from "../../i18n";
import { post } from "../../live/api";
import { firstRun } from "../../live/preferences";
import { navigate } from "../../live/route";
import { useRead } from "../../live/useRead";
import { Button } from "../../ui/Button";
import { Band } from "../../ui/Problems";

/** What other tools have, for someone who has nothing here yet. */
export function FirstRun() {
  const { value } = useRead(() => post("import/preview", {}), undefined);
  const items = value?.items.filter(({ status }) => status !== "same") ?? [];
  if (items.length === 0) return null;
  const dismiss = () => {
    firstRun.value = "dismissed";
  };
  return (
    <Band tone="good">
      <p class="row">
        <span class="grows">
          {t().moving.found(items.length, t().list([...new Set(items.flatMap(({ origins }) => origins))]))}
        </span>
        <Button look="primary" onClick={() => navigate({ dialog: "import" })}>
          {t().workspaces.review}
        </Button>
        <Button onClick={dismiss}>{t().dismiss}</Button>
      </p>
    </Band>
  );
}
