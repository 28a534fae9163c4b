import { t } from "../i18n";
import { layout, textView } from "../live/preferences";
import { canTranslate } from "../live/translation";
import { Segmented } from "./Segmented";

/** Shows the switches for how lists look. Every list shares their saved values. */
export function ViewSwitches() {
  return (
    <div class="toolbar-views row">
      {canTranslate.value && (
        <Segmented
          label={t().settings.textView}
          options={t().settings.textViews}
          value={textView.value}
          onChange={(chosen) => {
            textView.value = chosen;
          }}
        />
      )}
      <Segmented
        label={t().layout}
        options={t().layouts}
        value={layout.value}
        onChange={(chosen) => {
          layout.value = chosen;
        }}
      />
    </div>
  );
}
