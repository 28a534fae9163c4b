import { t } from "../../i18n";
import { get } from "../../live/api";
import { navigate, route } from "../../live/route";
import { Button } from "../../ui/Button";
import { TextDialog } from "../../ui/TextDialog";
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
      {route.value.dialog === "export" && (
        <TextDialog title={words.export} note={words.exportNote} load={() => get("export", undefined)} />
      )}
    </section>
  );
}
