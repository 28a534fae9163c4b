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
			},
			addAboveComposer(Block) {
				function BlockForSession({ sessionId: session, useInput, inputActions }) {
					const draft = useInput((state) => state.draft);
					const addToDraft = (text) => inputActions.setDraft(draft.trim() ? `${draft}\n${text}` : text);
					return React.createElement(Block, {
						key: session,
						session,
						addToDraft
					});
				}
				fillSlot({
					name: "conversation.input.dock",
					id: ID,
					order: -1,
					locale: ID
				}, BlockForSession);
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
	// frontend/bridge/noticeMessages.ts
	/**
	* Locates the socket of one `session`, relative to the harness's page.
	*
	* The host half sends all of that session's notices whenever they change. The page sends the id of one to dismiss.
	*/
	var NOTICES_PATH = "loadout/notices";
	// frontend/bridge/browser/notices.ts
	/** Shows a session's notices above its composer, as plain text. They come from the host half, not from the daemon. */
	/** The wait before connecting again doubles from the first of these up to the second. */
	var FIRST_RETRY_MS = 1e3;
	var LONGEST_RETRY_MS = 15e3;
	var CLASS = "dsh-loadout-notices";
	var STYLE = `
.${CLASS} {
  box-sizing: border-box; flex: none; margin: 0 auto; display: flex; flex-direction: column; gap: 6px;
  width: calc(100% - 2 * var(--dsh-composer-side-clearance, 0px)); max-width: var(--dsh-composer-card-max-width);
  font-size: 13px; line-height: 20px; color: var(--dsw-alias-label-primary);
}
.${CLASS} ul { display: flex; flex-direction: column; gap: 6px; max-height: 36vh; margin: 0; padding: 0; overflow-y: auto }
.${CLASS} > button { align-self: flex-end }
.${CLASS} li {
  display: flex; flex-wrap: wrap; align-items: flex-start; justify-content: flex-end; gap: 0 8px; padding: 8px 8px 8px 12px;
  background: var(--dsw-alias-bg-module-platform); border-radius: var(--dsw-radius-md);
  border-left: 3px solid var(--dsw-alias-state-business-primary);
}
.${CLASS} li[data-severity="warning"] { border-color: var(--dsw-alias-state-warn-primary) }
.${CLASS} li[data-severity="error"] { border-color: var(--dsw-alias-state-error-primary) }
.${CLASS} li > div { flex: 1 1 200px; min-width: 0; padding: 4px 0; white-space: pre-wrap; overflow-wrap: anywhere }
.${CLASS} strong { font-weight: 600 }
.${CLASS} p { margin: 0; color: var(--dsw-alias-label-secondary) }
.${CLASS} blockquote {
  margin: 6px 0 0; padding: 4px 8px; max-height: 80px; overflow-y: auto;
  background: var(--dsw-alias-bg-base); border-radius: var(--dsw-radius-sm);
}`;
	/** Gives `show` a session's notices whenever they change, also after a lost connection. */
	function follow(session, show) {
		const address = new URL(`${NOTICES_PATH}?${new URLSearchParams({ session })}`, document.baseURI);
		address.protocol = address.protocol.replace("http", "ws");
		let socket;
		let retry;
		let delay = FIRST_RETRY_MS;
		function connect() {
			socket = new WebSocket(address);
			socket.onmessage = ({ data }) => {
				delay = FIRST_RETRY_MS;
				show(JSON.parse(data));
			};
			socket.onclose = () => {
				retry = setTimeout(connect, delay);
				delay = Math.min(2 * delay, LONGEST_RETRY_MS);
			};
		}
		connect();
		return {
			dismiss: (id) => socket.readyState === WebSocket.OPEN && socket.send(String(id)),
			stop() {
				clearTimeout(retry);
				socket.onmessage = socket.onclose = null;
				if (socket.readyState === WebSocket.CONNECTING) socket.onopen = () => socket.close();
				else socket.close();
			}
		};
	}
	function noticeList(page, t) {
		const { React } = page;
		const element = React.createElement;
		const widgets = page.widgets();
		const inPageLanguage = (words) => page.appearance().language.startsWith("zh") ? words.zh : words.en;
		return function Notices({ session, addToDraft }) {
			const [notices, setNotices] = React.useState([]);
			const channel = React.useRef();
			React.useEffect(() => {
				channel.current = follow(session, setNotices);
				return channel.current.stop;
			}, [session]);
			function dismiss(id) {
				channel.current?.dismiss(id);
				setNotices((shown) => shown.filter((notice) => notice.id !== id));
			}
			function restore(id, prompt) {
				addToDraft(prompt);
				dismiss(id);
			}
			function dismissAll() {
				for (const { id } of notices) dismiss(id);
			}
			const item = ({ id, severity, title, detail, prompt }) => element("li", {
				key: id,
				"data-severity": severity
			}, element("div", null, element("strong", null, inPageLanguage(title)), element("p", null, inPageLanguage(detail)), prompt && element("blockquote", { tabIndex: 0 }, prompt)), prompt && widgets.button({
				label: t("restore"),
				title: t("restore"),
				onClick: () => restore(id, prompt)
			}), widgets.button({
				label: t("dismiss"),
				title: t("dismiss"),
				onClick: () => dismiss(id)
			}));
			if (notices.length === 0) return null;
			return element("section", {
				className: CLASS,
				"aria-label": t("notices"),
				"aria-live": "polite"
			}, element("style", null, STYLE), notices.length > 2 && widgets.button({
				label: t("dismissAll"),
				title: t("dismissAll"),
				onClick: dismissAll
			}), element("ul", null, notices.toReversed().map(item)));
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
			close: "Close",
			notices: "Notices from extensions",
			dismiss: "Dismiss",
			dismissAll: "Dismiss all",
			restore: "Edit message"
		},
		zh: {
			title: "扩展",
			open: "能力",
			capabilities: "工作区能力",
			preset: "扩展预设",
			scope: "工作区范围",
			broken: "范围文件",
			notSaved: "未保存",
			close: "关闭",
			notices: "来自扩展的通知",
			dismiss: "忽略",
			dismissAll: "全部忽略",
			restore: "编辑消息"
		}
	};
	// frontend/bridge/browser/index.ts
	/** Starts the bridge's browser half, which adds our entries to Settings, the sidebar and the conversation. */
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
		page.addAboveComposer(noticeList(page, translate));
	});
})();
