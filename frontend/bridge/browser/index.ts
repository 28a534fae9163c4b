/** The bridge's browser half: a section in Settings and an entry in the sidebar. A throw here would blank the page. */
import { frameComponent } from "./frame";
import type { Context, React } from "./harness";

const ID = "dsh-loadout";
const LAST = 90;
const ICON = "M2.5 2.5h4.5v4.5h-4.5zM2.5 9h4.5v4.5h-4.5zM9 9h4.5v4.5h-4.5zM11.25 2.25v5M8.75 4.75h5";

function mount(React: React, ctx: Context): void {
  ctx.effect(() => ctx.locale.register(ID, { en: { title: "Extensions" }, zh: { title: "扩展" } }));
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
}

window.__ModuleLoader__.load({
  id: ID,
  factory: (require) => ({
    inject: ["slots", "theme", "locale"],
    apply(ctx: Context) {
      try {
        mount(require("react"), ctx);
      } catch (error) {
        console.error("dsh-loadout could not add its page", error);
      }
    },
  }),
});
