/** The bridge's browser half: its entries in Settings, the sidebar and the composer. A throw here would blank the page. */
import { composerControls } from "./composer";
import { frameComponent } from "./frame";
import type { Context, Require } from "./harness";

const ID = "dsh-loadout";
const LAST = 90;
const ICON = "M2.5 2.5h4.5v4.5h-4.5zM2.5 9h4.5v4.5h-4.5zM9 9h4.5v4.5h-4.5zM11.25 2.25v5M8.75 4.75h5";

const en = {
  title: "Extensions",
  open: "Capabilities",
  capabilities: "Workspace capabilities",
  preset: "Extension preset",
  scope: "Workspace scope",
  broken: "Scope file",
  notSaved: "Not saved",
  close: "Close",
};
const zh: typeof en = {
  title: "扩展",
  open: "能力",
  capabilities: "工作区能力",
  preset: "扩展预设",
  scope: "工作区范围",
  broken: "范围文件",
  notSaved: "未保存",
  close: "关闭",
};

function mount(require: Require, ctx: Context): void {
  const React = require("react");
  ctx.effect(() => ctx.locale.register(ID, { en, zh }));
  const translate = ctx.locale.bind(ID);
  const label = () => translate("title");
  const Frame = frameComponent(React, ctx, label);
  const Icon = ({ size = 16 }: { size?: number }) =>
    React.createElement(
      "svg",
      { width: size, height: size, viewBox: "0 0 16 16", fill: "none", "aria-hidden": true },
      React.createElement("path", { d: ICON, stroke: "currentColor", strokeLinejoin: "round", strokeLinecap: "round" }),
    );
  const { slots } = ctx;
  slots.inject("settings.section", () =>
    slots.register({ name: "settings.section", id: ID, order: LAST, label }, Frame),
  );
  slots.inject("main", () => slots.register({ name: "main", key: ID }, Frame));
  slots.inject("sidebar.panellist", () =>
    slots.register({ name: "sidebar.panellist", id: ID, order: LAST, label }, Icon),
  );
  const Controls = composerControls(React, require("@deepseek-ai/dsh-client-ui-primitives"), Frame, translate);
  slots.inject("conversation.input.right", () =>
    slots.register({ name: "conversation.input.right", id: ID, order: 0, locale: ID }, Controls),
  );
}

window.__ModuleLoader__.load({
  id: ID,
  factory: (require) => ({
    inject: ["slots", "theme", "locale"],
    apply(ctx: Context) {
      try {
        mount(require, ctx);
      } catch (error) {
        console.error("dsh-loadout could not add its page", error);
      }
    },
  }),
});
