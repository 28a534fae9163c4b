import "./Settings.css";
import type { Signal } from "@preact/signals";
import { useState } from "preact/hooks";
import { t } from "../../i18n";
import { change } from "../../live/changes";
import { frame } from "../../live/place";
import { language, theme } from "../../live/preferences";
import { daemon, tables } from "../../live/tables";
import { forgetTranslations } from "../../live/translation";
import { Button } from "../../ui/Button";
import { Confirm } from "../../ui/Confirm";
import { Facts } from "../../ui/Facts";
import { Segmented } from "../../ui/Segmented";
import { Sentence } from "../../ui/Sentence";
import { View } from "../../ui/View";
import { Doctor } from "./Doctor";
import { Moving } from "./Moving";
import { Secrets } from "./Secrets";
import { ServerSettings } from "./ServerSettings";
import { Flag, Row } from "./Setting";
import { SourceSettings } from "./SourceSettings";

export function Settings() {
  const words = t().settings;
  return (
    <View title={t().views.settings}>
      <div class="settings">
        <section class="stack">
          <h2>{words.harness}</h2>
          <Link />
          {[...tables.harnesses.value.values()].map(({ id, profile, version, pid }) => (
            <p key={id} class="row muted">
              <span class="dot" data-tone="good" />
              {words.connection(profile, version, pid)}
            </p>
          ))}
        </section>
        <Doctor />
        <Moving />
        {daemon.value && (
          <>
            <SourceSettings settings={daemon.value.settings} />
            <ServerSettings settings={daemon.value.settings} />
            <Secrets names={daemon.value.secrets} />
          </>
        )}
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
        <section class="stack">
          <h2>{words.translation}</h2>
          <Flag name="translation" label={words.translate} />
          <Row label={words.translateNote}>
            <Button onClick={async () => (await change("translations/clear", {})) && forgetTranslations()}>
              {words.forgetTranslations}
            </Button>
          </Row>
        </section>
        <section class="stack">
          <h2>{words.about}</h2>
          <Facts
            facts={[
              [t().market.version, daemon.value?.version],
              [words.home, daemon.value?.home],
              [words.agentsHome, daemon.value?.agentsHome],
            ]}
          />
        </section>
      </div>
    </View>
  );
}

function Link() {
  const words = t().settings;
  const [isAsking, setAsking] = useState(false);
  const isLinked = daemon.value?.linked;
  return (
    <div class="row">
      <Sentence class="grows" text={isLinked ? words.linked : words.unlinked} />
      <Button onClick={() => (isLinked ? setAsking(true) : change("set-linked", { linked: true }))}>
        {isLinked ? words.unlink : words.link}
      </Button>
      {isAsking && (
        <Confirm
          title={words.unlinkTitle}
          verb={words.unlink}
          onConfirm={() => change("set-linked", { linked: false })}
          onClose={() => setAsking(false)}
        >
          <p>{words.unlinkNote}</p>
        </Confirm>
      )}
    </div>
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
