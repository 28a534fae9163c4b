/** Starts the bridge's browser half, which adds our entries to Settings, the sidebar and the conversation. */
import { registerPlugin } from "./adapter";
import { composerControls } from "./composer";
import { frameComponent } from "./frame";
import { noticeList } from "./notices";
import { STRINGS } from "./strings";

const ICON = "M2.5 2.5h4.5v4.5h-4.5zM2.5 9h4.5v4.5h-4.5zM9 9h4.5v4.5h-4.5zM11.25 2.25v5M8.75 4.75h5";

registerPlugin((page) => {
  const { React } = page;
  const translate = page.addStrings(STRINGS);
  const label = () => translate("title");
  const Frame = frameComponent(page, label);
  const Icon = ({ size = 16 }: { size?: number }) =>
    React.createElement(
      "svg",
      { width: size, height: size, viewBox: "0 0 16 16", fill: "none", "aria-hidden": true },
      React.createElement("path", { d: ICON, stroke: "currentColor", strokeLinejoin: "round", strokeLinecap: "round" }),
    );
  page.addSettingsSection(label, Frame);
  page.addPanel(label, Icon, Frame);
  page.addComposerControls(composerControls(page, Frame, translate));
  page.addAboveComposer(noticeList(page, translate));
});
