(function() {
	// frontend/bridge/browser/composer.ts
	var SCOPE = "";
	var DIALOG_CLASS = "dsh-loadout-dialog";
	var DIALOG_STYLE = `.${DIALOG_CLASS} { width: min(640px, 92vw) !important; max-width: none !important }`;
	async function ask(route, body) {
		const request = body && {
			method: "POST",
			headers: { "content-type": "application/json" },
			body: JSON.stringify(body)
		};
		const response = await fetch(new URL(`loadout/api/agent-plugins/${route}`, document.baseURI), request);
		if (!response.ok) throw new Error(`dsh-loadout answered ${response.status}`);
		return response.json();
	}
	function composerControls(React, ui, Page, t) {
		const element = React.createElement;
		return function Controls({ sessionId: session, useSession, useSessions }) {
			const isBlank = useSession((state) => state.blank);
			const workspace = useSessions((state) => state.byId[session]?.cwd) ?? "";
			const [open, setOpen] = React.useState();
			const [choice, setChoice] = React.useState();
			const [hasFailed, setFailed] = React.useState(false);
			const [saves, setSaves] = React.useState(0);
			const close = () => setOpen(void 0);
			React.useEffect(() => {
				let isWanted = true;
				const read = () => ask(`sessions/choice?${new URLSearchParams({
					session,
					workspace
				})}`).then((value) => isWanted && setChoice(value), () => isWanted && setChoice(void 0));
				read();
				addEventListener("focus", read);
				return () => {
					isWanted = false;
					removeEventListener("focus", read);
				};
			}, [
				session,
				workspace,
				open,
				saves
			]);
			async function choose(id) {
				close();
				setFailed(await ask("sessions/choose", {
					session,
					preset: id || null
				}).then(() => false, () => true));
				setSaves((count) => count + 1);
			}
			const button = (label, title, opens) => element(ui.Button, {
				size: "sm",
				variant: "ghost",
				title,
				"aria-label": title,
				onClick: () => setOpen(open === opens ? void 0 : opens)
			}, label);
			const { preset, presets = [], problem } = choice ?? {};
			const gone = preset && !presets.some(({ id }) => id === preset.id) ? [preset] : [];
			const items = [
				{
					id: SCOPE,
					name: t("scope")
				},
				...presets,
				...gone
			].map(({ id, name }) => ({
				id,
				label: name
			}));
			const name = hasFailed ? `⚠ ${t("notSaved")}` : preset?.name ?? t("scope");
			const mark = problem && !preset && element("span", {
				role: "alert",
				title: `${problem.location}: ${problem.message}`
			}, `⚠ ${t("broken")}`);
			return element(React.Fragment, null, mark, (items.length > 1 || hasFailed) && element(ui.Menu, {
				open: open === "picker",
				anchor: button(`${name} ▾`, `${t("preset")}: ${name}`, "picker"),
				items,
				selectedId: preset?.id ?? SCOPE,
				onSelect: choose,
				onClose: close,
				portal: true
			}), isBlank && button(t("open"), t("capabilities"), "dialog"), element(ui.Modal, {
				open: open === "dialog",
				onClose: close,
				title: t("capabilities"),
				closeLabel: t("close"),
				className: DIALOG_CLASS
			}, element("style", null, DIALOG_STYLE), element("div", { style: { height: "60vh" } }, element(Page, {
				close,
				query: {
					place: "composer",
					workspace,
					session
				}
			}))));
		};
	}
	// frontend/bridge/browser/frame.ts
	var FILL = {
		display: "block",
		width: "100%",
		height: "100%",
		border: 0
	};
	/** `close` is given in a dialog, and absent in the full-page panel. `query` tells the page where it is. */
	function frameComponent(React, ctx, title) {
		return function Frame({ close, query }) {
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
			const src = new URL(`loadout/?${new URLSearchParams(query ?? { place: close ? "settings" : "panel" })}`, document.baseURI).href;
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
	/** The bridge's browser half: its entries in Settings, the sidebar and the composer. A throw here would blank the page. */
	var ID = "dsh-loadout";
	var LAST = 90;
	var ICON = "M2.5 2.5h4.5v4.5h-4.5zM2.5 9h4.5v4.5h-4.5zM9 9h4.5v4.5h-4.5zM11.25 2.25v5M8.75 4.75h5";
	var en = {
		title: "Extensions",
		open: "Capabilities",
		capabilities: "Workspace capabilities",
		preset: "Extension preset",
		scope: "Workspace scope",
		broken: "Scope file",
		notSaved: "Not saved",
		close: "Close"
	};
	var zh = {
		title: "扩展",
		open: "能力",
		capabilities: "工作区能力",
		preset: "扩展预设",
		scope: "工作区范围",
		broken: "范围文件",
		notSaved: "未保存",
		close: "关闭"
	};
	function mount(require, ctx) {
		const React = require("react");
		ctx.effect(() => ctx.locale.register(ID, {
			en,
			zh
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
		const Controls = composerControls(React, require("@deepseek-ai/dsh-client-ui-primitives"), Frame, translate);
		slots.inject("conversation.input.right", () => slots.register({
			name: "conversation.input.right",
			id: ID,
			order: 0,
			locale: ID
		}, Controls));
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
					mount(require, ctx);
				} catch (error) {
					console.error("dsh-loadout could not add its page", error);
				}
			}
		})
	});
})();
