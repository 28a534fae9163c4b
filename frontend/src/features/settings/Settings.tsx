import "./Settings.css";
import { t } from "../../i18n";
import { change } from "../../live/changes";
import { daemon } from "../../live/tables";
import { forgetTranslations } from "../../live/translation";
import { Button } from "../../ui/Button";
import { Facts } from "../../ui/Facts";
import { View } from "../../ui/View";
import { Appearance } from "./Appearance";
import { Doctor } from "./Doctor";
import { Harness } from "./Harness";
import { Secrets } from "./Secrets";
import { ServerSettings } from "./ServerSettings";
import { Flag } from "./Setting";
import { SharingSettings } from "./Sharing";
import { SourceSettings } from "./SourceSettings";

export function Settings() {
  const words = t().settings;
  return (
    <View title={t().views.settings}>
      <div class="settings">
        <Harness />
        <Doctor />
        <SharingSettings />
        {daemon.value && (
          <>
            <SourceSettings settings={daemon.value.settings} />
            <ServerSettings settings={daemon.value.settings} />
            <Secrets status={daemon.value} />
          </>
        )}
        <Appearance />
        <section class="stack">
          <h2>{words.translation}</h2>
          <Flag name="translation" />
          <p class="muted">{words.translateNote}</p>
          <div>
            <Button onClick={async () => (await change("translations/clear", {})) && forgetTranslations()}>
              {words.forgetTranslations}
            </Button>
          </div>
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
