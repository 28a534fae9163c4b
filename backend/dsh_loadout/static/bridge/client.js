(function() {
	// frontend/bridge/browser/adapter.ts
	var ID = "dsh-loadout";
	var LAST = 90;
	var DIALOG_CLASS = "dsh-loadout-dialog";
	var DIALOG_STYLE = `.${DIALOG_CLASS} { width: min(640px, 92vw) !important; max-width: none !important }`;
	/** Has the page call `mount` when it is ready. A throw is only logged, since it would otherwise blank the page. */
	function registerPlugin(mount) {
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
						mount(pageOf(require, ctx));
					} catch (error) {
						console.error("dsh-loadout could not add its page", error);
					}
				}
			})
		});
	}
	function pageOf(require, ctx) {
		const React = require("react");
		const fillSlot = (entry, component) => ctx.slots.inject(entry.name, () => ctx.slots.register(entry, component));
		return {
			React,
			widgets: () => widgetsOf(React, require("@deepseek-ai/dsh-client-ui-primitives")),
			addStrings(strings) {
				ctx.effect(() => ctx.locale.register(ID, strings));
				return ctx.locale.bind(ID);
			},
			appearance: () => ({
				scheme: ctx.theme.getTheme().active.colorScheme,
				language: ctx.locale.getLocale().active
			}),
			onAppearanceChange(listener) {
				const callSoon = () => void setTimeout(listener);
				const subscriptions = [ctx.on("theme/change", callSoon), ctx.on("locale/change", callSoon)];
				return () => {
					for (const dispose of subscriptions) dispose();
				};
			},
			addSettingsSection(label, Section) {
				fillSlot({
					name: "settings.section",
					id: ID,
					order: LAST,
					label
				}, Section);
			},
			addPanel(label, Icon, Panel) {
				fillSlot({
					name: "main",
					key: ID
				}, Panel);
				fillSlot({
					name: "sidebar.panellist",
					id: ID,
					order: LAST,
					label
				}, Icon);
			},
			addComposerControls(Controls) {
				function ControlsForSession({ sessionId: session, useSession, useSessions }) {
					const isBlank = useSession((state) => state.blank);
					const workspace = useSessions((state) => state.byId[session]?.cwd) ?? "";
					return React.createElement(Controls, {
						session,
						workspace,
						isBlank
					});
				}
				fillSlot({
					name: "conversation.input.right",
					id: ID,
					order: 0,
					locale: ID
				}, ControlsForSession);
			}
		};
	}
	function widgetsOf({ createElement: element }, { Button, Menu, Modal }) {
		return {
			button: ({ label, title, onClick }) => element(Button, {
				size: "sm",
				variant: "ghost",
				title,
				"aria-label": title,
				onClick
			}, label),
			menu: ({ isOpen, ...options }) => element(Menu, {
				...options,
				open: isOpen,
				portal: true
			}),
			dialog: ({ isOpen, ...options }, body) => element(Modal, {
				...options,
				open: isOpen,
				className: DIALOG_CLASS
			}, element("style", null, DIALOG_STYLE), body)
		};
	}
	// frontend/bridge/browser/composer.ts
	/** The picker's item with this id chooses no preset, which leaves the session to its workspace's scope. */
	var NO_PRESET = "";
	async function callDaemon(route, request) {
		const response = await fetch(new URL(`loadout/api/agent-plugins/${route}`, document.baseURI), request);
		if (!response.ok) throw new Error(`dsh-loadout answered ${response.status}`);
		return response.json();
	}
	var fetchChoice = (session, workspace) => callDaemon(`sessions/choice?${new URLSearchParams({
		session,
		workspace
	})}`);
	var saveChoice = (body) => callDaemon("sessions/choose", {
		method: "POST",
		headers: { "content-type": "application/json" },
		body: JSON.stringify(body)
	});
	function composerControls(page, Frame, t) {
		const { React } = page;
		const element = React.createElement;
		const widgets = page.widgets();
		return function Controls({ session, workspace, isBlank }) {
			const [open, setOpen] = React.useState();
			const [choice, setChoice] = React.useState();
			const [hasFailed, setFailed] = React.useState(false);
			const [saves, setSaves] = React.useState(0);
			const close = () => setOpen(void 0);
			React.useEffect(() => {
				let isCurrent = true;
				const refresh = () => fetchChoice(session, workspace).then((value) => isCurrent && setChoice(value), () => isCurrent && setChoice(void 0));
				refresh();
				addEventListener("focus", refresh);
				return () => {
					isCurrent = false;
					removeEventListener("focus", refresh);
				};
			}, [
				session,
				workspace,
				open,
				saves
			]);
			async function choose(id) {
				close();
				setFailed(await saveChoice({
					session,
					preset: id || null
				}).then(() => false, () => true));
				setSaves((count) => count + 1);
			}
			const button = (label, title, opens) => widgets.button({
				label,
				title,
				onClick: () => setOpen(open === opens ? void 0 : opens)
			});
			const { preset, presets = [], problem } = choice ?? {};
			const deleted = preset && !presets.some(({ id }) => id === preset.id) ? [preset] : [];
			const choices = [
				{
					id: NO_PRESET,
					name: t("scope")
				},
				...presets,
				...deleted
			];
			const name = hasFailed ? `⚠ ${t("notSaved")}` : preset?.name ?? t("scope");
			const warning = problem && !preset && element("span", {
				role: "alert",
				title: `${problem.location}: ${problem.message}`
			}, `⚠ ${t("broken")}`);
			return element(React.Fragment, null, warning, (choices.length > 1 || hasFailed) && widgets.menu({
				isOpen: open === "picker",
				anchor: button(`${name} ▾`, `${t("preset")}: ${name}`, "picker"),
				items: choices.map(({ id, name }) => ({
					id,
					label: name
				})),
				selectedId: preset?.id ?? NO_PRESET,
				onSelect: choose,
				onClose: close
			}), isBlank && button(t("open"), t("capabilities"), "dialog"), widgets.dialog({
				isOpen: open === "dialog",
				onClose: close,
				title: t("capabilities"),
				closeLabel: t("close")
			}, element("div", { style: { height: "60vh" } }, element(Frame, {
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
	/** Makes the iframe's component. Only a dialog gives it `close`. `query` tells our page where it is. */
	function frameComponent(page, title) {
		const { React } = page;
		return function Frame({ close, query }) {
			const frame = React.useRef(null);
			const latestClose = React.useRef(close);
			latestClose.current = close;
			React.useEffect(() => {
				let wantedVariables = [];
				const sendAppearance = () => {
					const style = getComputedStyle(document.body);
					const appearance = {
						type: "loadout:appearance",
						...page.appearance(),
						variables: Object.fromEntries(wantedVariables.map((name) => [name, style.getPropertyValue(name)]))
					};
					frame.current?.contentWindow?.postMessage(appearance, location.origin);
				};
				const onMessage = ({ source, origin, data }) => {
					if (source !== frame.current?.contentWindow || origin !== location.origin) return;
					if (data?.type === "loadout:escape") latestClose.current?.();
					if (data?.type !== "loadout:ready") return;
					wantedVariables = data.variables;
					sendAppearance();
				};
				const unsubscribe = page.onAppearanceChange(sendAppearance);
				addEventListener("message", onMessage);
				return () => {
					removeEventListener("message", onMessage);
					unsubscribe();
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
	var STRINGS = {
		en: {
			title: "Extensions",
			open: "Capabilities",
			capabilities: "Workspace capabilities",
			preset: "Extension preset",
			scope: "Workspace scope",
			broken: "Scope file",
			notSaved: "Not saved",
			close: "Close"
		},
		zh: {
			title: "扩展",
			open: "能力",
			capabilities: "工作区能力",
			preset: "扩展预设",
			scope: "工作区范围",
			broken: "范围文件",
			notSaved: "未保存",
			close: "关闭"
		}
	};
	// frontend/bridge/browser/index.ts
	/** Starts the bridge's browser half, which adds our entries to Settings, the sidebar and the composer. */
	var ICON = "M2.5 2.5h4.5v4.5h-4.5zM2.5 9h4.5v4.5h-4.5zM9 9h4.5v4.5h-4.5zM11.25 2.25v5M8.75 4.75h5";
	registerPlugin((page) => {
		const { React } = page;
		const translate = page.addStrings(STRINGS);
		const label = () => translate("title");
		const Frame = frameComponent(page, label);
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
		page.addSettingsSection(label, Frame);
		page.addPanel(label, Icon, Frame);
		page.addComposerControls(composerControls(page, Frame, translate));
	});
})();
