import { t } from "../../i18n";
import { ask } from "../../live/api";
import { change } from "../../live/changes";
import { closeDialog, navigate, route } from "../../live/route";
import { Button } from "../../ui/Button";
import { Copy } from "../../ui/Copy";
import { Dialog } from "../../ui/Dialog";
import { SharePreview, useDraft } from "../../ui/SharePreview";
import { Row } from "./Setting";

export function SharingSettings() {
  const words = t().sharing;
  return (
    <section class="stack">
      <h2>{words.section}</h2>
      <Row label={words.sectionNote}>
        <div class="row">
          <Button onClick={() => navigate({ dialog: "import" })}>{words.import}</Button>
          <Button onClick={() => navigate({ dialog: "export" })}>{words.export}</Button>
        </div>
      </Row>
      {route.value.dialog === "export" && <Export />}
    </section>
  );
}

function Export() {
  const words = t().sharing;
  const draft = useDraft((choices) => ask("export/preview", choices));
  const { preview, approved } = draft;
  const remember = () => approved && Object.keys(approved.plain).length > 0 && change("export/remember", approved);
  return (
    <Dialog
      title={words.export}
      size="detail"
      note={words.exportNote}
      onClose={closeDialog}
      buttons={preview && approved && <Copy text={preview.text} look="primary" onCopied={remember} />}
    >
      <SharePreview draft={draft} />
    </Dialog>
  );
}
