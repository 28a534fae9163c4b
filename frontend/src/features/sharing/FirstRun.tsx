import { t } from "../../i18n";
import { ask } from "../../live/api";
import { firstRun } from "../../live/preferences";
import { navigate } from "../../live/route";
import { useRead } from "../../live/useRead";
import { Band } from "../../ui/Band";
import { Button } from "../../ui/Button";

/** Offers what other tools have to someone who has nothing here yet. */
export function FirstRun() {
  const { value } = useRead(() => ask("import/preview", {}), undefined);
  const items = value?.items.filter(({ status }) => status !== "same") ?? [];
  if (items.length === 0) return null;
  const dismiss = () => {
    firstRun.value = "dismissed";
  };
  return (
    <Band
      tone="good"
      actions={
        <>
          <Button look="primary" onClick={() => navigate({ dialog: "import" })}>
            {t().review}
          </Button>
          <Button onClick={dismiss}>{t().dismiss}</Button>
        </>
      }
    >
      {t().sharing.found(items.length, t().list([...new Set(items.flatMap(({ origins }) => origins))]))}
    </Band>
  );
}
