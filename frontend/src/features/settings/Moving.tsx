import { t } from "../../i18n";
import { get } from "../../live/api";
import { navigate, route } from "../../live/route";
import { useRead } from "../../live/useRead";
import { Button } from "../../ui/Button";
import { Copy } from "../../ui/Copy";
import { Dialog } from "../../ui/Dialog";
import { RefusalBand } from "../../ui/Problems";
import { Row } from "./Setting";

export function Moving() {
  const words = t().moving;
  return (
    <section class="stack">
      <h2>{words.section}</h2>
      <Row label={words.sectionNote}>
        <Button onClick={() => navigate({ dialog: "import" })}>{words.import}</Button>
        <Button onClick={() => navigate({ dialog: "export" })}>{words.export}</Button>
      </Row>
      {route.value.dialog === "export" && <Export />}
    </section>
  );
}

function Export() {
  const { value, error } = useRead(() => get("export", undefined), undefined);
  return (
    <Dialog
      title={t().moving.export}
      size="form"
      note={t().moving.exportNote}
      onClose={() => navigate({})}
      buttons={() => value && <Copy text={value.text} />}
    >
      {error ? <RefusalBand error={error} /> : <pre>{value?.text}</pre>}
    </Dialog>
  );
}
