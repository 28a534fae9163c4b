(function() {
	// frontend/bridge/browser/frame.ts
	var FILL = {
		display: "block",
		width: "100%",
		height: "100%",
		border: 0
	};
	/** `close` is given in Settings, and absent in the full-page panel. */
	function frameComponent(React, ctx, title) {
		return function Frame({ close }) {
			const frame = React.useRef(null);
			const closer = React.useRef(close);
			closer.current = close;
			React.useEffect(() => {
				let wanted = [];
				const tell = () => {
					const style = getComputedStyle(document.body);
					const appearance = {
						type: "loadout:appearance",
						scheme: ctx.theme.getTheme().active.colorScheme,
						language: ctx.locale.getLocale().active,
						variables: Object.fromEntries(wanted.map((name) => [name, style.getPropertyValue(name)]))
					};
					frame.current?.contentWindow?.postMessage(appearance, location.origin);
				};
				const listen = ({ source, origin, data }) => {
					if (source !== frame.current?.contentWindow || origin !== location.origin) return;
					if (data?.type === "loadout:escape") closer.current?.();
					if (data?.type !== "loadout:ready") return;
					wanted = data.variables;
					tell();
				};
				const tellSoon = () => void setTimeout(tell);
				const subscriptions = [ctx.on("theme/change", tellSoon), ctx.on("locale/change", tellSoon)];
				addEventListener("message", listen);
				return () => {
					removeEventListener("message", listen);
					for (const dispose of subscriptions) dispose();
				};
			}, []);
			const src = new URL(`loadout/?place=${close ? "settings" : "panel"}`, document.baseURI).href;
			const wrapAround = () => frame.current?.closest("[role=dialog]")?.querySelector("button")?.focus();
			return React.createElement(React.Fragment, null, React.createElement("iframe", {
				ref: frame,
				src,
				title: title(),
				tabIndex: 0,
				style: FILL
			}), close && React.createElement("span", {
				tabIndex: 0,
				onFocus: wrapAround
			}));
		};
	}
	// frontend/bridge/browser/index.ts
	/** The bridge's browser half: a section in Settings and an entry in the sidebar. A throw here would blank the page. */
	var ID = "dsh-loadout";
	var LAST = 90;
	var ICON = "M2.5 2.5h4.5v4.5h-4.5zM2.5 9h4.5v4.5h-4.5zM9 9h4.5v4.5h-4.5zM11.25 2.25v5M8.75 4.75h5";
	function mount(React, ctx) {
		ctx.effect(() => ctx.locale.register(ID, {
			en: { title: "Extensions" },
			zh: { title: "扩展" }
		}));
		const translate = ctx.locale.bind(ID);
		const label = () => translate("title");
		const Frame = frameComponent(React, ctx, label);
		const Icon = ({ size = 16 }) => React.createElement("svg", {
			width: size,
			height: size,
			viewBox: "0 0 16 16",
			fill: "none",
			"aria-hidden": true
		}, React.createElement("path", {
			d: ICON,
			stroke: "currentColor",
			strokeLinejoin: "round",
			strokeLinecap: "round"
		}));
		const { slots } = ctx;
		slots.inject("settings.section", () => slots.register({
			name: "settings.section",
			id: ID,
			order: LAST,
			label
		}, Frame));
		slots.inject("main", () => slots.register({
			name: "main",
			key: ID
		}, Frame));
		slots.inject("sidebar.panellist", () => slots.register({
			name: "sidebar.panellist",
			id: ID,
			order: LAST,
			label
		}, Icon));
	}
	window.__ModuleLoader__.load({
		id: ID,
		factory: (require) => ({
			inject: [
				"slots",
				"theme",
				"locale"
			],
			apply(ctx) {
				try {
					mount(require("react"), ctx);
				} catch (error) {
					console.error("dsh-loadout could not add its page", error);
				}
			}
		})
	});
})();
