import type { Signal } from "@preact/signals";
import { t } from "../../i18n";
import { frame } from "../../live/place";
import { language, theme } from "../../live/preferences";
import { Segmented } from "../../ui/Segmented";
import { Row } from "./Setting";

export function Appearance() {
  const words = t().settings;
  return (
    <section class="stack">
      <h2>{words.appearance}</h2>
      {frame ? (
        <p class="muted">{words.followsHarness}</p>
      ) : (
        <>
          <Choice
            label={words.language}
            of={language}
            names={{ system: words.system, en: "English", zh: "简体中文" }}
          />
          <Choice
            label={words.theme}
            of={theme}
            names={{ system: words.system, light: words.light, dark: words.dark }}
          />
        </>
      )}
    </section>
  );
}

function Choice<Value extends string>(props: {
  label: string;
  of: Signal<Value | "system">;
  names: Record<Value | "system", string>;
}) {
  const choose = (value: Value | "system") => {
    props.of.value = value;
  };
  return (
    <Row label={props.label} reset={props.of.value === "system" ? undefined : () => choose("system")}>
      <Segmented label={props.label} options={props.names} value={props.of.value} onChange={choose} />
    </Row>
  );
}
