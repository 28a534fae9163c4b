import { createHash, randomBytes, randomUUID } from "node:crypto";
import { registerHooks } from "node:module";
import { spawn } from "node:child_process";
import { closeSync, existsSync, mkdirSync, openSync, readFileSync, realpathSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { setTimeout as setTimeout$1 } from "node:timers/promises";
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { request } from "node:http";
import { pipeline } from "node:stream";
import { isDeepStrictEqual } from "node:util";
// frontend/bridge/host/safely.ts
/** Turns failures into warnings. An unhandled rejection ends the whole harness, so every way in must catch. */
/** Writes to stderr, because stdout is the protocol channel of the SDK profile. */
function warn(message) {
	process.stderr.write(`dsh-loadout: ${message}\n`);
}
function reasonOf(error) {
	return error instanceof Error ? error.message : String(error);
}
/** Runs `work` at once. Whether it throws or rejects, the result is a warning and nothing more. */
function safely(what, work) {
	const report = (error) => warn(`could not ${what}: ${reasonOf(error)}`);
	try {
		Promise.resolve(work()).catch(report);
	} catch (error) {
		report(error);
	}
}
// frontend/bridge/host/adapter/handles.ts
var Handles = class {
	ctx;
	scopeParentOf;
	sessions = /* @__PURE__ */ new WeakMap();
	sessionsByLog = /* @__PURE__ */ new WeakMap();
	agents = /* @__PURE__ */ new WeakMap();
	calls = /* @__PURE__ */ new WeakMap();
	executions = /* @__PURE__ */ new WeakMap();
	constructor(ctx, scopeParentOf) {
		this.ctx = ctx;
		this.scopeParentOf = scopeParentOf;
	}
	session(agent) {
		const known = this.sessions.get(agent);
		if (known) return known;
		const session = {
			id: agent.id,
			get isSubagent() {
				return agent.session.header.origin === "subagent";
			},
			get parentId() {
				return agent.session.header.parentSession;
			},
			get initialCwd() {
				return agent.session.header.cwd;
			},
			currentCwd: () => this.ctx.get("workingDirectory")?.get(agent.session) ?? session.initialCwd
		};
		this.sessions.set(agent, session);
		this.sessionsByLog.set(agent.session, session);
		this.agents.set(session, agent);
		return session;
	}
	liveSessions() {
		return (this.ctx.get("agents")?.list() ?? []).map((agent) => this.session(agent));
	}
	/** Finds the session that a lookup's scope stands for. A scope may also be an agent preset's, or absent. */
	sessionOfScope(scope) {
		return typeof scope === "object" && scope !== null ? this.sessions.get(scope) : void 0;
	}
	sessionOfLog(log) {
		return this.sessionsByLog.get(log);
	}
	agent(session) {
		const agent = this.agents.get(session);
		if (!agent) throw new Error(`${session.id} is not a session of this harness`);
		return agent;
	}
	/** Returns the context that registers for `session` alone, or else `shared`, which registers for all. */
	contextFor(session, shared) {
		return session ? this.agent(session).ctx : shared;
	}
	/** Returns the scope of a session's agent preset, which has everything but what is registered for that session. */
	inheritedScope(session) {
		return this.scopeParentOf(this.agent(session));
	}
	call(execution) {
		const known = this.calls.get(execution);
		if (known) return known;
		const call = {
			id: execution.callId,
			name: execution.name,
			session: execution.agent && this.session(execution.agent),
			get input() {
				return execution.arguments;
			},
			get signal() {
				return execution.signal;
			}
		};
		this.calls.set(execution, call);
		this.executions.set(call, execution);
		return call;
	}
	execution(call) {
		const execution = this.executions.get(call);
		if (!execution) throw new Error(`${call.id} is not a call of this harness`);
		return execution;
	}
};
// frontend/bridge/host/adapter/messages.ts
/** Converts between plain text and the harness's messages. */
var textOf = (blocks) => blocks.map(({ text }) => text ?? "").join("\n");
var textBlocks = (text) => [{
	type: "text",
	text
}];
var isFromUser = (message) => message.source.kind === "user";
var userMessage = (text) => messageFrom("user", text);
var hookMessage = (text) => messageFrom("dsh-loadout-hook", text);
function messageFrom(kind, text) {
	return {
		id: randomUUID(),
		role: "user",
		content: textBlocks(text),
		source: { kind }
	};
}
// frontend/bridge/host/adapter/commands.ts
/** Registers slash commands, and sends or rewrites the user's messages for them. */
var Commands = class {
	ctx;
	handles;
	submittedIds = /* @__PURE__ */ new Set();
	constructor(ctx, handles) {
		this.ctx = ctx;
		this.handles = handles;
	}
	/** Resolves when every other plugin has had its chance to register commands. */
	otherPluginsLoaded() {
		return this.ctx.loader.await();
	}
	sharedNames() {
		return this.ctx.commands.list(void 0).map(({ name }) => name);
	}
	/** Adds a command for one session or, given no session, for all. No session can hide one that is for all. */
	add(session, { name, description, hint, run }) {
		return this.handles.contextFor(session, this.ctx).get("commands")?.register({
			name,
			description,
			input: { hint: hint.trim() || "[text]" },
			handler: async ({ agent, rawInput }) => {
				try {
					const text = await run(this.handles.session(agent), rawInput);
					return text === void 0 ? { kind: "success" } : {
						kind: "success",
						text
					};
				} catch (error) {
					return {
						kind: "error",
						text: reasonOf(error)
					};
				}
			}
		});
	}
	/** Queues `text` as the user's next message. `expandTyped` leaves that message alone. */
	submit(session, text) {
		const message = userMessage(text);
		this.submittedIds.add(message.id);
		this.handles.agent(session).followup(message);
	}
	/** Offers `expand` the opening text of each message from the user. Any text that it returns is sent instead. */
	expandTyped(expand) {
		this.ctx.on("agent/pre-step", async ({ agent }, next) => {
			const step = await next();
			if (step.kind !== "enter") return step;
			const messages = step.messages.map((message) => this.expandMessage(this.handles.session(agent), message, expand).catch((error) => {
				warn(`a command was sent as typed: ${reasonOf(error)}`);
				const reason = `This command could not be run. Tell the user why: ${reasonOf(error)}`;
				return {
					...message,
					content: [...message.content, ...textBlocks(reason)]
				};
			}));
			return {
				...step,
				messages: await Promise.all(messages)
			};
		});
	}
	async expandMessage(session, message, expand) {
		const [first, ...rest] = message.content;
		if (!isFromUser(message) || this.submittedIds.delete(message.id) || !first?.text) return message;
		const text = await expand(session, first.text);
		return text === void 0 ? message : {
			...message,
			content: [...textBlocks(text), ...rest]
		};
	}
};
// frontend/bridge/host/adapter/lifetime.ts
function lifetimeOf(ctx) {
	return {
		whileLoaded: (start) => void ctx.effect(start),
		onUnload: (cleanUp) => void ctx.effect(() => cleanUp)
	};
}
// frontend/bridge/host/adapter/mcpClient.ts
var PACKAGE = "@deepseek-ai/dsh-mcp-client";
var [ACTIVE, FAILED] = [2, 3];
var McpClient = class {
	ctx;
	constructor(ctx) {
		this.ctx = ctx;
	}
	/** Resolves once the client has made its first attempt to connect. */
	async mount(config) {
		const fiber = this.ctx.plugin(await this.ctx.loader.import(PACKAGE), config);
		await fiber;
		return { unmount: () => fiber.dispose() };
	}
	enabledServerNames() {
		return this.entries().filter(({ disabled }) => !disabled).map(({ fiber }) => String(fiber?.config?.serverName));
	}
	/** Lists the configured servers, except those that are still loading. */
	configuredServers() {
		return this.entries().flatMap(({ options, disabled, fiber }) => {
			if (!(disabled || fiber?.state === ACTIVE || fiber?.state === FAILED)) return [];
			const written = options.config ?? {};
			const config = Object.fromEntries(Object.keys(written).map((key) => [key, fiber?.config?.[key] ?? written[key]]));
			const isRejected = !disabled && fiber?.state === FAILED;
			return {
				name: String(written.serverName),
				row: {
					id: options.id,
					disabled,
					config
				},
				isRejected
			};
		});
	}
	/** Calls `listener` whenever the configured servers may have changed. */
	onChange(listener) {
		this.ctx.on("internal/status", listener, { global: true });
	}
	entries() {
		return [...this.ctx.loader.entries()].filter(({ options }) => options.name === PACKAGE);
	}
};
// frontend/bridge/host/adapter/mcpLog.ts
/** Finds out what goes wrong with the servers of the harness's own MCP client, which tells only its log. */
var EVERY_LEVEL = 3;
var LOG_LINE = /^mcp-client\(([\w-]+)\): (.*)/s;
var McpLog = class {
	ctx;
	constructor(ctx) {
		this.ctx = ctx;
	}
	/** Tells `listener` what has been logged so far, and then each new event. */
	follow(listener) {
		const { ctx } = this;
		function readLog({ type, args }) {
			const [, server, text = ""] = typeof args[0] === "string" && args[0].match(LOG_LINE) || [];
			if (server && (type === "warn" || type === "error")) listener.failed(server, text);
			else if (server && text.startsWith("reconnected")) listener.recovered(server);
		}
		function readStatus({ serverName, phase, error }) {
			if (phase === "connected") listener.recovered(serverName);
			else if (error) listener.failed(serverName, `connection failed: ${error}`);
		}
		ctx.logger.buffer?.forEach(readLog);
		ctx.logger.exporter({
			levels: { default: EVERY_LEVEL },
			export: (message) => safely("read the log", () => readLog(message))
		});
		ctx.get("mcpStatus")?.list().forEach(readStatus);
		ctx.on("mcp/status", (status) => safely("read a server's status", () => readStatus(status)));
	}
};
// frontend/bridge/host/adapter/mcpResources.ts
var RESOURCE_TOOLS = [
	"list_mcp_resources",
	"list_mcp_resource_templates",
	"read_mcp_resource"
];
/** Returns the server that a call of a resource tool is for, and nothing for a call of any other tool. */
function resourceServerOf({ name, input }) {
	return RESOURCE_TOOLS.includes(name) ? String(input?.server) : void 0;
}
var McpResources = class {
	ctx;
	handles;
	constructor(ctx, handles) {
		this.ctx = ctx;
		this.handles = handles;
	}
	isAvailable() {
		return this.ctx.get("mcpResources") !== void 0;
	}
	/** Adds a server for one session or, given no session, for all. Adds nothing if the harness lacks the tools. */
	addServer(session, server, send) {
		return this.handles.contextFor(session, this.ctx).get("mcpResources")?.register(server, { request: ({ method, ...params }, execution) => send(method, params, this.handles.call(execution)) });
	}
};
// frontend/bridge/host/adapter/models.ts
var Models = class {
	ctx;
	constructor(ctx) {
		this.ctx = ctx;
	}
	/** Skips any provider that cannot list its models. */
	async list() {
		const llm = this.ctx.get("llm");
		const models = [];
		for (const { id: provider } of llm?.listProviders() ?? []) for (const { id } of await llm?.listModels(provider).catch(() => []) ?? []) {
			const info = await llm?.resolveModelInfo(provider, id).catch(() => void 0);
			models.push({
				provider,
				id,
				efforts: info?.reasoning?.efforts.map((effort) => effort.id) ?? []
			});
		}
		return models;
	}
};
var DefaultModel = class {
	ctx;
	constructor(ctx) {
		this.ctx = ctx;
	}
	/** Asks in no session, with reasoning off if the model allows that. Rejects if the request fails. */
	async complete(system, text, maxTokens, signal) {
		const { llm, agentDefaultModel } = this.ctx;
		const { provider, model } = agentDefaultModel.currentSelection();
		const noReasoning = ((await llm.resolveModelInfo(provider, model)).reasoning?.efforts ?? []).some(({ id }) => id === "off") && { reasoningEffort: "off" };
		const messages = [{
			role: "user",
			content: textBlocks(text)
		}];
		let answer = "";
		for await (const chunk of llm.stream({
			provider,
			model,
			...noReasoning,
			system,
			maxTokens,
			signal,
			messages
		})) {
			if (chunk.reason?.failure) throw new Error(chunk.reason.failure.message);
			if (chunk.type === "text-delta") answer += chunk.text;
		}
		return answer;
	}
};
var PROVIDER = "dsh-loadout";
/** We rank after everything that the harness uses, so that nothing of ours displaces a skill that it already has. */
var RANK = 700;
var USER_SOURCES = /* @__PURE__ */ new Set(["user-agents", "user-dsh"]);
var Skills = class {
	ctx;
	handles;
	constructor(ctx, handles) {
		this.ctx = ctx;
		this.handles = handles;
	}
	provide(source) {
		const { ctx, handles } = this;
		const overlays = /* @__PURE__ */ new Map();
		const addOverlay = (session) => safely("prepare a session's skills", () => {
			if (overlays.has(session)) return;
			const dispose = handles.agent(session).ctx.get("skills")?.registerProvider(() => this.overlay(source, session));
			overlays.set(session, dispose);
		});
		ctx.skills.registerProvider((control) => {
			source.watch(() => control.invalidate());
			return {
				name: PROVIDER,
				list: async () => ({
					candidates: source.shared().map(plannedCandidate),
					complete: true
				}),
				get: (candidate, lookup) => this.loadPlanned(source, candidate, lookup)
			};
		});
		handles.liveSessions().forEach(addOverlay);
		ctx.on("agent/created", ({ agent }) => addOverlay(handles.session(agent)));
		ctx.on("agent/disposed", ({ agent }) => void overlays.delete(handles.session(agent)));
		ctx.on("system-prompt/assemble", async (_assembly, { agent }, next) => {
			const session = agent && handles.session(agent);
			await source.wait(session);
			if (session) addOverlay(session);
			return next();
		});
		ctx.effect(() => () => {
			for (const dispose of overlays.values()) safely("release a session's skills", () => dispose?.());
		});
	}
	overlay(source, session) {
		const { ctx, handles } = this;
		const inheritedLookup = (lookup) => ({
			...lookup,
			agent: handles.agent(session),
			scope: handles.inheritedScope(session)
		});
		return {
			name: PROVIDER,
			async list(lookup) {
				let snapshot = {
					skills: [],
					complete: true
				};
				const overrides = await source.overrides(session, async () => {
					snapshot = await ctx.skills.snapshot(inheritedLookup(lookup));
					return snapshot.skills.map(describeInherited);
				});
				const inherited = new Map(snapshot.skills.map((skill) => [skill.name, skill]));
				return {
					candidates: overrides.flatMap((override) => overrideCandidate(override, inherited.get(override.name))),
					complete: snapshot.complete
				};
			},
			get: async (candidate, lookup) => {
				const { planned, isInherited } = candidate.locator;
				if (!isInherited) return this.loadPlanned(source, candidate, lookup);
				const content = (planned && await source.replacementText(planned.id, this.requesterOf(lookup))) ?? (await ctx.skills.get(candidate.name, inheritedLookup(lookup)))?.content;
				return content === void 0 ? void 0 : {
					...candidate,
					content
				};
			}
		};
	}
	async loadPlanned(source, candidate, lookup) {
		return {
			...candidate,
			content: await source.text(candidate.locator.planned?.id ?? "", this.requesterOf(lookup))
		};
	}
	requesterOf({ agent, scope, cwd }) {
		return {
			session: this.handles.sessionOfScope(agent ?? scope),
			cwd
		};
	}
};
function describeInherited({ name, source, invocation }) {
	return {
		name,
		origin: source.startsWith("project-") ? "project" : USER_SOURCES.has(source) ? "user" : "other",
		modelInvocable: invocation.modelInvocable,
		userInvocable: invocation.userInvocable
	};
}
function overrideCandidate(override, inherited) {
	const { isInherited, planned, modelInvocable, userInvocable } = override;
	const invocation = {
		modelInvocable,
		userInvocable
	};
	if (isInherited && inherited) {
		const { description } = planned ?? inherited;
		return [{
			...inherited,
			description,
			provider: PROVIDER,
			rank: RANK,
			invocation,
			locator: {
				planned,
				isInherited
			}
		}];
	}
	return planned ? [{
		...plannedCandidate(planned),
		invocation
	}] : [];
}
function plannedCandidate(planned) {
	const { name, description, modelInvocable, userInvocable, directory } = planned;
	return {
		name,
		description,
		provider: PROVIDER,
		source: PROVIDER,
		rank: RANK,
		invocation: {
			modelInvocable,
			userInvocable
		},
		resourceBase: {
			kind: "directory",
			path: directory
		},
		locator: {
			planned,
			isInherited: false
		}
	};
}
// frontend/bridge/host/adapter/nativeCatalog.ts
var NativeCatalog = class {
	ctx;
	constructor(ctx) {
		this.ctx = ctx;
	}
	onChange(listener) {
		this.ctx.on("skills/change", listener);
		this.ctx.on("commands/change", listener);
	}
	/** Leaves out what is ours. Resolves with nothing while the harness cannot list every skill. */
	async list(isOurCommand) {
		const { ctx } = this;
		await ctx.loader.await();
		const lease = await ctx.get("agentPresets")?.acquireScope();
		try {
			const { skills, complete } = await ctx.skills.snapshot({ scope: lease?.key });
			if (!complete) return void 0;
			return {
				skills: skills.filter((skill) => skill.provider !== PROVIDER).map(({ name, description, source, path, invocation }) => ({
					name,
					description,
					source,
					path: path ?? null,
					...invocation
				})),
				commands: ctx.commands.list(lease?.key).map(({ name }) => name).filter((name) => !isOurCommand(name))
			};
		} finally {
			await lease?.[Symbol.asyncDispose]();
		}
	}
};
// frontend/bridge/host/adapter/presets.ts
/** Reads and sets a session's agent preset and permission preset, and tells when anyone else changes them. */
var SETTING_OF_EVENT = /* @__PURE__ */ new Map([
	["agent-preset/selected", "agentPreset"],
	["permission/preset", "permissionPreset"],
	["sandbox/mode", "permissionPreset"],
	["approval/policy", "permissionPreset"]
]);
var Presets = class {
	ctx;
	handles;
	/** Lists the changes under way that are ours or the harness's own, and so are no choice of the user's. */
	automatic = /* @__PURE__ */ new Set();
	constructor(ctx, handles) {
		this.ctx = ctx;
		this.handles = handles;
	}
	/** Returns undefined in a profile that has no such presets. */
	current(session, setting) {
		const agent = this.handles.agent(session);
		if (setting === "agentPreset") return this.ctx.get("agentPresets")?.composedPreset(agent.ctx);
		return this.ctx.get("permissionPresets")?.current(agent.session);
	}
	harnessDefault(setting) {
		if (setting === "agentPreset") return this.ctx.get("agentPresets")?.defaultId;
		return this.ctx.get("permissionPresets")?.defaultPreset;
	}
	/** Gives a session a preset. A name that the harness lacks is an error. */
	async set(session, setting, name) {
		const agent = this.handles.agent(session);
		if (this.current(session, setting) === name) return;
		await this.automatically(session.id, setting, async () => {
			if (setting === "agentPreset") await this.ctx.get("agentPresets")?.select(agent, name);
			else this.ctx.get("permissionPresets")?.set(agent.session, name);
		});
	}
	/** Calls `listener` when the user changes a setting, or picks the permissions that are already in force. */
	onChoice(listener) {
		this.ctx.on("session/event", (log, { type, data }) => {
			const isPick = type === "command/run" && data?.name === "permission";
			const setting = isPick ? "permissionPreset" : SETTING_OF_EVENT.get(type);
			const session = setting && this.handles.sessionOfLog(log);
			if (!setting || !session) return;
			safely("note a session's preset", () => {
				const isAutomatic = [...this.automatic].some((change) => change.id === log.id && change.setting === setting);
				if (isPick ? data?.args?.trim() === this.current(session, setting) : !isAutomatic) listener(session, setting);
			});
		});
	}
	/**
	* Calls `begin` when the harness is about to reuse a blank session, and waits for what it returns once that is done.
	*
	* The harness then gives the session the agent preset that was `asked` for, or else its default. Its log shows that
	* just as it shows the user's choice, so only the call itself can tell the two apart.
	*/
	onReuse(begin) {
		this.intercept("create", async ({ sessionId, agentPreset }, create) => {
			if (!sessionId) return create();
			const finish = await quietly(() => begin(sessionId, agentPreset));
			const created = await this.automatically(sessionId, "agentPreset", create);
			const settled = await quietly(async () => {
				const session = created.sessionId === sessionId ? this.live(sessionId) : void 0;
				if (session) await finish?.(session);
				return session && this.current(session, "agentPreset");
			});
			return settled ? {
				...created,
				agentPreset: settled
			} : created;
		});
	}
	/** Makes a message wait for `prepare`. Once the session has it, a turn starts and the agent preset is locked. */
	beforeMessages(prepare) {
		this.intercept("prompt", async ({ sessionId }, prompt) => {
			await quietly(() => {
				const session = this.live(sessionId);
				return session && prepare(session);
			});
			return prompt();
		});
	}
	live(id) {
		const agent = this.ctx.get("agents")?.get(id);
		return agent && this.handles.session(agent);
	}
	/** Puts `around` in front of a method of the web profile's session controller, which has no event for it. */
	intercept(name, around) {
		this.ctx.inject(["sessionController"], (ready) => ready.effect(() => {
			const controller = ready.sessionController;
			const original = Object.getPrototypeOf(controller)[name];
			function value(...all) {
				return around(all[0], () => original.apply(this, all));
			}
			Object.defineProperty(controller, name, {
				value,
				configurable: true,
				writable: true
			});
			return () => Object.getOwnPropertyDescriptor(controller, name)?.value === value && Reflect.deleteProperty(controller, name);
		}));
	}
	async automatically(id, setting, work) {
		const change = {
			id,
			setting
		};
		this.automatic.add(change);
		try {
			return await work();
		} finally {
			this.automatic.delete(change);
		}
	}
};
async function quietly(work) {
	try {
		return await work();
	} catch (error) {
		warn(`could not apply a workspace's defaults: ${reasonOf(error)}`);
		return;
	}
}
// frontend/bridge/host/adapter/prompt.ts
var INSTRUCTIONS_PREFIX = "mcp:";
var PERSONA_SECTION = "deployment:persona-prefix";
var RESOURCE_SERVERS_SECTION = "mcp-resource-servers";
var NAME_LIST = /\[".*"\]/;
var Prompt = class {
	ctx;
	handles;
	constructor(ctx, handles) {
		this.ctx = ctx;
		this.handles = handles;
	}
	/** Adds a server's instructions. A session's, even if empty, cover those of a shared server with the same name. */
	addServerInstructions(session, server, instructions) {
		const text = instructions && `### MCP server: ${server}\n\n${instructions}`;
		return this.addSection(session, `${INSTRUCTIONS_PREFIX}${server}`, text);
	}
	/** Adds a text of ours beside the servers' instructions. */
	addNote(session, name, text) {
		return this.addSection(session, `dsh-loadout:${name}`, text);
	}
	/** Replaces the opening of the prompt, which says who the model is. */
	addPersona(session, instructions) {
		return this.addSection(session, PERSONA_SECTION, instructions, 0);
	}
	addSection(session, name, text, order = this.ctx.systemPrompt.getSectionOrder("MCP_SERVERS")) {
		return this.handles.contextFor(session, this.ctx).get("systemPrompt")?.section({
			name,
			order,
			interpolate: false,
			text
		});
	}
};
/** Returns the servers that the prompt names as having resources. */
function resourceServersIn({ sections }) {
	return JSON.parse(sections.find(({ name }) => name === RESOURCE_SERVERS_SECTION)?.text.match(NAME_LIST)?.[0] ?? "[]");
}
function filterPrompt(whole, { showsTool, servers }) {
	const assembly = showsTool ? {
		...whole,
		tools: whole.tools.filter(({ name }) => showsTool(name))
	} : whole;
	if (!servers) return assembly;
	const readable = resourceServersIn(assembly).filter(servers.showsResources);
	const sections = assembly.sections.flatMap((section) => {
		if (section.name === RESOURCE_SERVERS_SECTION) {
			if (readable.length === 0) return [];
			return {
				...section,
				text: section.text.replace(NAME_LIST, () => JSON.stringify(readable))
			};
		}
		if (!section.name.startsWith(INSTRUCTIONS_PREFIX)) return section;
		return servers.showsInstructions(section.name.slice(4)) ? section : [];
	});
	return {
		...assembly,
		sections
	};
}
// frontend/bridge/host/adapter/requests.ts
var Requests = class {
	ctx;
	handles;
	constructor(ctx, handles) {
		this.ctx = ctx;
		this.handles = handles;
	}
	prepareEach(preparer) {
		const { ctx, handles } = this;
		const lastAssemblies = /* @__PURE__ */ new WeakMap();
		let sharedRevision = 0;
		/** Holds the shared revision at which we last had each session's prompt assembled again. */
		const assembledAt = /* @__PURE__ */ new WeakMap();
		function updateShared() {
			if (preparer.updateShared()) sharedRevision++;
		}
		function updateSession(session, assembly) {
			lastAssemblies.set(session, assembly);
			const isPtc = ctx.tools.modeFor(handles.agent(session)) !== "native";
			return preparer.updateSession(session, {
				isPtc,
				resourceServers: () => resourceServersIn(assembly)
			});
		}
		ctx.on("system-prompt/assemble", async (assembly, context, next) => {
			const session = context.agent && handles.session(context.agent);
			const hasWaited = await preparer.wait(session);
			updateShared();
			const hasChanged = session && updateSession(session, assembly);
			if (hasWaited || hasChanged || sharedRevision !== (assembledAt.get(session ?? ctx) ?? 0)) {
				assembledAt.set(session ?? ctx, sharedRevision);
				return ctx.systemPrompt.assemble(context);
			}
			if (!session) return next();
			const filter = preparer.promptFilter(session);
			return filterPrompt(await next(), filter);
		}, { prepend: true });
		return {
			sharedChanged: updateShared,
			planChanged() {},
			updateNow(session) {
				const assembly = lastAssemblies.get(session);
				if (assembly) updateSession(session, assembly);
			}
		};
	}
};
// frontend/bridge/host/adapter/sessionEvents.ts
var SessionEvents = class {
	ctx;
	handles;
	constructor(ctx, handles) {
		this.ctx = ctx;
		this.handles = handles;
	}
	alreadyOpen() {
		return this.handles.liveSessions();
	}
	/** Calls `listener` with how the session began, such as "startup" or "resume". A throw fails its creation. */
	onOpen(listener) {
		this.ctx.on("agent/created", ({ agent, source }) => void listener(this.handles.session(agent), source));
	}
	/** Makes each opening session wait for `setUp`. `isNew` is false for a resumed session, a fork and a subagent. */
	setUpEach(setUp) {
		const listen = () => this.ctx.on("agent/created", ({ agent, source }) => setUp(this.handles.session(agent), source === "startup" && !agent.session.header.parentSession));
		let stop = listen();
		this.ctx.on("session/created", () => {
			stop();
			stop = listen();
		});
	}
	/** Says whether no turn has ever begun in a session. */
	isBlank(session) {
		const turns = this.ctx.get("sessionProjections")?.stateOf(this.handles.agent(session).session, "turnBoundary");
		return turns !== void 0 && turns.openTurnStartSeq === null && turns.lastTurn === 0;
	}
	/** Counts a session's turns, also those in which nothing was sent to the model. */
	turnCount(session) {
		return this.ctx.get("sessionProjections")?.stateOf(this.handles.agent(session).session, "turnBoundary")?.lastTurn;
	}
	onTurnEnd(listener) {
		this.ctx.on("session/event", (log, { type }) => {
			const session = type === "turn/end" && this.handles.sessionOfLog(log);
			if (session) listener(session);
		});
	}
	onEnd(listener) {
		this.ctx.on("agent/disposed", ({ agent }) => void listener(this.handles.session(agent)));
	}
	onCompaction(listener) {
		this.ctx.on("session/event", (log, { type }) => {
			const session = type === "compaction/start" && this.handles.sessionOfLog(log);
			if (session) listener(session);
		});
	}
	/** Calls `listener` when the user loads a skill by typing its name, which involves no tool call. */
	onSkillInvoked(listener) {
		this.ctx.on("session/event", ({ id }, { type, data }) => {
			const source = type === "user/message" ? data?.source : void 0;
			if (source?.kind === "skill-invocation") listener(id, String(source.name));
		});
	}
};
// frontend/bridge/host/adapter/shell.ts
var Shell = class {
	ctx;
	handles;
	constructor(ctx, handles) {
		this.ctx = ctx;
		this.handles = handles;
	}
	/** Resolves with nothing if the harness has no shell. */
	async run(session, { script, environment, cwd, timeoutMs }) {
		const shell = this.ctx.get("shell");
		const sandboxPolicy = shell && this.policyOf(session);
		if (!shell || !sandboxPolicy) return void 0;
		const request = {
			command: script,
			env: environment,
			workdir: cwd,
			timeoutMs,
			sandboxPolicy
		};
		const { exitCode, timedOut, stdout, stderr } = await (await shell.execute(shell.resolve(request))).result();
		return {
			exitCode,
			timedOut,
			stdout: stdout.text,
			stderr: stderr.text
		};
	}
	/**
	* Returns the command line that confines a program which is appended to it, or an empty one if nothing confines
	* the session. Rejects where the session's commands could not be confined, as those commands do.
	*/
	async sandboxCommand(session) {
		const [sandbox, policy] = [this.ctx.get("sandbox"), this.policyOf(session)];
		return sandbox && policy && policy.mode !== "danger-full-access" ? (await sandbox.confine([], policy)).argv : [];
	}
	/** Returns the command line under which a program can write only in `folder`. Rejects if there can be none. */
	async folderSandboxCommand(folder) {
		const sandbox = this.ctx.get("sandbox");
		if (!sandbox) throw new Error("This harness has no sandbox.");
		return (await sandbox.confine([], {
			mode: "workspace-write",
			workspaceRoot: folder
		})).argv;
	}
	policyOf(session) {
		return this.ctx.get("sandboxPolicy")?.resolve({ session: session && this.handles.agent(session).session });
	}
};
// frontend/bridge/host/adapter/skillCalls.ts
/** Steps into the harness's ways of loading a skill: the model's call of the tool, and the user's `/name`. */
/** Words a skill as the harness does, whose catalog tells the model not to load such a block again. */
function skillBlock({ name, directory, content }) {
	return `<skill_content name="${name}">\n${`<skill_resources>\nThis skill's relative paths start from ${directory}\n</skill_resources>`}\n\n${`<skill_instructions>\n${content}\n</skill_instructions>`}\n</skill_content>`;
}
var SkillCalls = class {
	ctx;
	handles;
	openings = /* @__PURE__ */ new WeakMap();
	constructor(ctx, handles) {
		this.ctx = ctx;
		this.handles = handles;
		ctx.on("agent/pre-step", ({ agent, messages }, next) => {
			const session = handles.session(agent);
			const texts = messages.filter(isFromUser).map(({ content }) => content[0]?.text ?? "");
			this.openings.set(session, texts);
			return next().finally(() => this.openings.delete(session));
		}, { prepend: true });
	}
	/** Returns the opening text of each message from the user in the step that is being prepared. */
	beingTyped(session) {
		return this.openings.get(session) ?? [];
	}
	/** Offers `load` each call of the skill tool, after every guard has let it through. If it rejects, the call fails. */
	answerCalls(load) {
		this.ctx.on("tools/execute", async (execution, next) => {
			const { name, agent } = execution;
			if (name !== "skill" || !agent || !this.ctx.get("tools")?.get(name, agent)) return next();
			let usual;
			const asUsual = () => usual ??= next();
			try {
				const input = Object(execution.arguments);
				const loaded = await load(this.handles.session(agent), input, async () => !(await asUsual()).isError);
				if (!loaded) return await asUsual();
				const resourceBase = {
					kind: "directory",
					path: loaded.directory
				};
				return {
					isError: false,
					content: [],
					value: {
						name: loaded.name,
						provider: PROVIDER,
						resourceBase,
						content: loaded.content
					}
				};
			} catch (error) {
				const message = reasonOf(error);
				return {
					isError: true,
					content: textBlocks(`Error: ${message}`),
					error: { message }
				};
			}
		});
	}
	/** Makes a call again with the input that `correct` returns, through the whole pipeline, so guards see that too. */
	redirectCalls(correct) {
		this.ctx.on("tools/execute", (execution, next) => {
			const { name, agent, callId, rootCallId, token, signal } = execution;
			const input = agent && correct(this.handles.session(agent), name, Object(execution.arguments));
			const tools = input && this.ctx.get("tools");
			if (!tools) return next();
			return tools.execute({
				name,
				arguments: input,
				callId,
				rootCallId,
				parent: token,
				agent,
				signal
			});
		}, { prepend: true });
	}
};
// frontend/bridge/host/adapter/subagents.ts
var Subagents = class {
	ctx;
	handles;
	constructor(ctx, handles) {
		this.ctx = ctx;
		this.handles = handles;
	}
	isAvailable() {
		return this.ctx.get("subagents") !== void 0;
	}
	/** Runs a child to its end. `text` is empty if it gave no answer. */
	async run(child) {
		const activation = await this.activate(child, "caller");
		try {
			const { output, stopReason } = await activation.result;
			return {
				text: textOf(output),
				stopReason: JSON.stringify(stopReason)
			};
		} finally {
			await activation.dispose();
		}
	}
	/** Starts a child whose answer will be sent to its parent. Returns the name by which the model can refer to it. */
	async startInBackground(child) {
		await this.activate(child, "parent");
		return child.id;
	}
	activate({ id, label, parent, prompt, model, effort, signal }, delivery) {
		const subagents = this.ctx.get("subagents");
		if (!subagents) throw new Error("This harness cannot start a subagent.");
		const maxDepth = subagents.resolveMaxDepth(void 0);
		const agentOptions = {
			...model && {
				provider: model.provider,
				model: model.id
			},
			...effort !== void 0 && { reasoningEffort: effort }
		};
		const request = {
			parent: this.handles.agent(parent),
			prompt: textBlocks(prompt),
			...Object.keys(agentOptions).length > 0 && { agentOptions },
			...maxDepth !== void 0 && { maxDepth }
		};
		return subagents.startActivation({
			provider: "spawn",
			label,
			childId: id,
			signal,
			delivery,
			request
		});
	}
};
// frontend/bridge/host/adapter/toolDefinitions.ts
/** A program's call has an id of its own under that of `run_code`. A relayed call keeps the id of the relay. */
function isFromProgram({ callId, rootCallId = callId }) {
	return rootCallId !== callId;
}
var ToolDefinitions = class {
	ctx;
	handles;
	mcpModule;
	constructor(ctx, handles) {
		this.ctx = ctx;
		this.handles = handles;
	}
	addTextTool(session, { run, ...tool }) {
		return this.register(session, {
			...tool,
			output: {
				schema: { type: "string" },
				render: (_input, text) => textBlocks(text)
			},
			execute: (input, execution) => run(input, this.handles.call(execution))
		});
	}
	/** Adds a tool that passes on another's outcome. A program gets its value, and the model its content and images. */
	addRelayTool(session, { run, ...tool }) {
		const contents = /* @__PURE__ */ new WeakMap();
		return this.register(session, {
			...tool,
			output: {
				schema: {},
				render: (_input, value) => textBlocks(JSON.stringify(value))
			},
			execute: async (input, execution) => {
				const { isError, errorMessage, content, value } = await run(input, this.handles.call(execution));
				if (isError) throw new Error(errorMessage);
				contents.set(execution, content);
				return value;
			},
			projectContent: (execution) => contents.get(execution)
		});
	}
	/** Loads the code that `addServerTool` needs, which is slow. */
	async loadServerSupport() {
		this.mcpModule ??= await this.ctx.loader.import("@deepseek-ai/dsh-mcp-client");
	}
	/** Adds an MCP server's tool, whose `run` gives an MCP result. Adds nothing until `loadServerSupport` is done. */
	addServerTool(session, { name, rawName, description, inputSchema, outputSchema, readOnly }, run) {
		const definition = this.mcpModule?.createMcpToolDefinition(this.ctx, {
			name,
			rawName,
			description,
			inputSchema,
			outputSchema: outputSchema ?? void 0,
			call: (input, execution) => run(input, this.handles.call(execution), isFromProgram(execution))
		});
		return definition && this.register(session, {
			...definition,
			isConcurrencySafe: () => readOnly
		});
	}
	register(session, definition) {
		return this.handles.contextFor(session, this.ctx).get("tools")?.register(definition);
	}
};
// frontend/bridge/host/adapter/toolEvents.ts
/** Watches every tool call in the harness's pipeline, whoever provides the tool. */
var ToolEvents = class {
	ctx;
	handles;
	constructor(ctx, handles) {
		this.ctx = ctx;
		this.handles = handles;
	}
	/** Asks `check` before each call. An objection can only tighten: what the harness's policy denies stays denied. */
	checkCalls(check) {
		this.ctx.on("tools/pre-execute", async (execution, next) => {
			const objection = await check(this.handles.call(execution));
			if (objection?.kind === "deny") return objection;
			const decision = await next();
			if (!objection || decision.kind !== "allow") return decision;
			if (execution.agent && this.ctx.get("approval")?.effectivePolicy(execution.agent.session) === "never") return {
				kind: "deny",
				reason: objection.ifUnasked
			};
			return {
				kind: "ask",
				reason: objection.question.en,
				displayReason: objection.question
			};
		});
	}
	/** Has `review` look at each call's result before the model does. A call that never ran has no `result`. */
	reviewResults(review) {
		const started = /* @__PURE__ */ new WeakSet();
		this.ctx.on("tools/execute", (execution, next) => {
			started.add(execution);
			return next();
		});
		this.ctx.on("tools/post-execute", async (execution, { isError, content }, next) => {
			const result = started.has(execution) ? {
				isError,
				text: textOf(content)
			} : void 0;
			const { beside, replacement } = await review(this.handles.call(execution), result);
			const others = await next();
			const reviewed = replacement === void 0 ? others : this.replaced(execution, others, replacement);
			if (beside.length === 0) return reviewed;
			return {
				...reviewed,
				additionalContexts: [...reviewed.additionalContexts ?? [], ...beside.map(hookMessage)]
			};
		});
	}
	replaced({ agent, parent }, review, text) {
		if (review.kind === "block") return review;
		const { additionalContexts } = review;
		return parent && agent && this.ctx.get("tools")?.modeFor(agent) !== "native" ? {
			kind: "block",
			feedback: textBlocks(text),
			additionalContexts
		} : {
			kind: "accept",
			content: textBlocks(text),
			additionalContexts
		};
	}
	/** Calls `listener` after each call that reached a tool. A call of a tool that the session lacks reaches none. */
	onCallFinished(listener) {
		this.ctx.on("tools/execute", async (execution, next) => {
			const start = performance.now();
			const result = await next();
			safely("count a use", () => {
				if (result.isError && !this.ctx.get("tools")?.get(execution.name, execution.agent)) return;
				listener(this.handles.call(execution), {
					failed: result.isError,
					milliseconds: performance.now() - start
				});
			});
			return result;
		});
	}
};
// frontend/bridge/host/adapter/toolPipeline.ts
var ToolPipeline = class {
	ctx;
	handles;
	constructor(ctx, handles) {
		this.ctx = ctx;
		this.handles = handles;
	}
	/** Calls a shared tool in no session. The tool sees `id` as its call's id. */
	async callWithoutSession(id, name, input, signal) {
		const { isError, content, value } = await this.ctx.tools.execute({
			callId: id,
			name,
			arguments: input,
			signal
		});
		return {
			isError,
			content,
			value
		};
	}
	/** Calls a tool on behalf of the running call `outer`, which also gets whatever hooks add beside the result. */
	async callNested(session, outer, name, input) {
		const execution = this.handles.execution(outer);
		const { callId, rootCallId, token, signal } = execution;
		const nested = {
			name,
			arguments: input,
			callId,
			rootCallId,
			parent: token,
			agent: this.handles.agent(session),
			signal
		};
		const { isError, content, value, error, additionalContexts } = await this.ctx.tools.execute(nested);
		for (const context of additionalContexts ?? []) execution.deferContext?.(context);
		return {
			isError,
			content,
			value,
			errorMessage: error?.message
		};
	}
};
// frontend/bridge/host/adapter/tools.ts
/** In PTC (programmatic tool calling) mode, the model calls every other tool from a program that this one runs. */
var PROGRAM_TOOL = "run_code";
var Tools = class {
	ctx;
	handles;
	cachedNames;
	constructor(ctx, handles) {
		this.ctx = ctx;
		this.handles = handles;
		this.onChange(() => {
			this.cachedNames = void 0;
		});
	}
	onChange(listener) {
		this.ctx.on("tools/change", listener);
	}
	shared() {
		return this.ctx.tools.schemas().map(({ name, description, parameters }) => ({
			name,
			description,
			inputSchema: parameters
		}));
	}
	sharedNames() {
		this.cachedNames ??= this.ctx.tools.schemas().map(({ name }) => name);
		return this.cachedNames;
	}
	inheritedNames(session) {
		return this.ctx.tools.schemas(this.handles.inheritedScope(session)).map(({ name }) => name);
	}
	inherits(session, name) {
		return Boolean(this.ctx.tools.get(name, this.handles.inheritedScope(session)));
	}
	/** Says whether the session inherits the shared tool of this name, rather than one from its agent preset. */
	inheritsShared(session, name) {
		return this.isSharedIn(this.handles.inheritedScope(session), name);
	}
	/** Says whether the session has the shared tool of this name now, neither hidden nor replaced. */
	seesShared(session, name) {
		return this.isSharedIn(this.handles.agent(session), name);
	}
	/** Hides inherited tools from one session. Tools that are registered for that session alone stay visible. */
	hide(session, names) {
		return this.handles.agent(session).ctx.get("tools")?.restrict({ deny: names });
	}
	/** Refuses each call for which `reasonToRefuse` returns a text. The model is shown that text. */
	refuseCalls(reasonToRefuse) {
		this.ctx.tools.guard((execution) => reasonToRefuse(this.handles.call(execution)));
	}
	isSharedIn(scope, name) {
		return this.ctx.tools.get(name, scope) === this.ctx.tools.get(name, void 0);
	}
};
// frontend/bridge/host/adapter/turns.ts
/** Watches and steers a session's turn. A turn has one step for each request to the model. */
var Turns = class {
	ctx;
	handles;
	constructor(ctx, handles) {
		this.ctx = ctx;
		this.handles = handles;
	}
	/** Calls `listener` when a session takes up a message, which is before the request that will carry it. */
	onMessage(listener) {
		this.ctx.on("agent/inbox/claimed", ({ agent, message }) => safely("note a request", () => listener(this.handles.session(agent), isFromUser(message))));
	}
	/** Asks `check` before each step, with the text of each new message from the user. */
	checkSteps(check) {
		this.ctx.on("agent/pre-step", async ({ agent, messages, signal }, next) => {
			const prompts = messages.filter(isFromUser).map(({ content }) => textOf(content));
			const verdict = await check(this.handles.session(agent), prompts, signal);
			if (verdict === "reject") return { kind: "reject" };
			const step = await next();
			if (step.kind !== "enter" || verdict.contexts.length === 0) return step;
			return {
				...step,
				messages: [...step.messages, ...verdict.contexts.map(hookMessage)]
			};
		});
	}
	/** Asks the user about `subject` during a turn, and never rejects. Where nobody can answer, the answer is no. */
	async askUser(session, subject, question, signal) {
		try {
			const request = {
				agent: this.handles.agent(session),
				toolName: subject,
				reason: question.en,
				displayReason: question,
				signal
			};
			return await this.ctx.get("approval")?.request(request) === "allowed-once";
		} catch (error) {
			warn(`could not ask the user: ${reasonOf(error)}`);
			return false;
		}
	}
	/** Calls `listener` for each step that goes ahead, after every other plugin has added to it. */
	onStepReady(listener) {
		this.ctx.on("agent/pre-step", async ({ agent }, next) => {
			const step = await next();
			if (step.kind !== "enter") return step;
			listener(this.handles.session(agent), {
				skills: () => namesOf(step.messages.flatMap(({ source }) => source.kind === "skill-catalog" && source.entries || [])),
				tools: () => namesOf(this.ctx.get("tools")?.schemas(agent) ?? [])
			});
			return step;
		}, { prepend: true });
	}
	/** Asks `check` when a turn is about to stop. If it returns a text, the turn goes on with that as a message. */
	checkStops(check) {
		this.ctx.on("agent/turn-stopping", async ({ agent, signal }) => {
			const text = await check(this.handles.session(agent), signal);
			if (text !== void 0) safely("continue a turn", () => agent.steer(hookMessage(text)));
		});
	}
};
var namesOf = (items) => items.map(({ name }) => name);
// frontend/bridge/host/adapter/webServer.ts
/** A page sends only short texts on a channel. */
var CHANNEL_MESSAGE_BYTES = 1024;
function refuseUpgrade(socket, status = 502) {
	socket.end(`HTTP/1.1 ${status} Refused\r\nconnection: close\r\n\r\n`);
}
var WebServer = class {
	ctx;
	constructor(ctx) {
		this.ctx = ctx;
	}
	addHttpRoute({ prefix, withoutLogin, serve }) {
		const { ctx } = this;
		async function handler(request, response) {
			const rejection = request.url?.startsWith(withoutLogin.prefix) && withoutLogin.accepts(request) ? void 0 : ctx.connection.requestRejection(request);
			return rejection ? void response.writeHead(rejection).end() : serve(request, response);
		}
		ctx.effect(() => ctx.webServer.register({
			kind: "prefix",
			path: prefix,
			handler
		}));
	}
	addSocketRoute({ path, serve }) {
		const { ctx } = this;
		async function handler(request, socket, head) {
			const rejection = ctx.connection.requestRejection(request);
			return rejection ? refuseUpgrade(socket, rejection) : serve(request, socket, head);
		}
		ctx.effect(() => ctx.webServer.registerUpgrade({
			path,
			handler
		}));
	}
	/** Serves a WebSocket that carries texts. A stream over HTTP would take one of a browser's six connections per tab. */
	addChannel(path, open) {
		let server;
		const serve = async (request, raw, head) => {
			const library = await this.ctx.get("loader")?.import("ws");
			if (!library) return refuseUpgrade(raw);
			server ??= new library.WebSocketServer({
				noServer: true,
				maxPayload: CHANNEL_MESSAGE_BYTES
			});
			server.handleUpgrade(request, raw, head, (socket) => {
				socket.on("error", () => socket.terminate());
				const { received, closed } = open(new URLSearchParams(request.url?.slice(path.length)), (text) => socket.send(text));
				socket.on("message", (data) => safely("use a message from the page", () => received(String(data))));
				socket.on("close", closed);
			});
		};
		this.addSocketRoute({
			path,
			serve
		});
		this.ctx.effect(() => () => {
			for (const socket of server?.clients ?? []) socket.terminate();
		});
	}
};
// frontend/bridge/host/adapter/workspaces.ts
var Workspaces = class {
	ctx;
	constructor(ctx) {
		this.ctx = ctx;
	}
	/** Waits for the harness to finish loading, so that nothing is missing from the lists. */
	async list() {
		const { ctx } = this;
		await ctx.loader.await();
		const agents = await ctx.get("agentPresets")?.list() ?? [];
		const permissions = ctx.get("permissionPresets")?.catalog().options ?? [];
		const choice = (id, name) => ({
			id,
			name: name ?? id
		});
		return {
			workspaces: ctx.workspaceRegistry.list().map(({ id, path, title }) => ({
				id,
				path,
				title
			})),
			agentPresets: agents.filter(({ broken }) => !broken).map(({ id, name }) => choice(id, name)),
			permissionPresets: permissions.map(({ value, name }) => choice(value, name))
		};
	}
	/** Calls `listener` whenever the lists may have changed, which includes any plugin loading or unloading. */
	onChange(listener) {
		this.ctx.on("domain/changed", ({ domain }) => domain === "workspace" && listener());
		this.ctx.on("permission-presets/catalog-changed", listener);
		this.ctx.on("internal/status", listener, { global: true });
	}
};
// frontend/bridge/host/adapter/hosts.ts
/**
* Groups the adapter's operations by the services that they need. A part of the bridge is given one such host.
*
* A listener that is added through a host is removed when that part is unloaded.
*/
function sessionHost(ctx, handles) {
	return {
		...lifetimeOf(ctx),
		sessionEvents: new SessionEvents(ctx, handles),
		turns: new Turns(ctx, handles),
		toolEvents: new ToolEvents(ctx, handles),
		presets: new Presets(ctx, handles),
		shell: new Shell(ctx, handles),
		withCatalog(start) {
			ctx.inject([
				"skills",
				"commands",
				"loader"
			], (ready) => start(catalogHost(ready, handles)));
		},
		withTools(start) {
			ctx.inject([
				"tools",
				"systemPrompt",
				"loader"
			], (ready) => start(toolHost(ready, handles)));
		}
	};
}
function catalogHost(ctx, handles) {
	return {
		...sessionPart(ctx, handles),
		skills: new Skills(ctx, handles),
		skillCalls: new SkillCalls(ctx, handles),
		commands: new Commands(ctx, handles),
		nativeCatalog: new NativeCatalog(ctx)
	};
}
function toolHost(ctx, handles) {
	return {
		...sessionPart(ctx, handles),
		tools: new Tools(ctx, handles),
		definitions: new ToolDefinitions(ctx, handles),
		pipeline: new ToolPipeline(ctx, handles),
		prompt: new Prompt(ctx, handles),
		requests: new Requests(ctx, handles),
		mcpClient: new McpClient(ctx),
		mcpLog: new McpLog(ctx),
		mcpResources: new McpResources(ctx, handles),
		models: new Models(ctx),
		subagents: new Subagents(ctx, handles)
	};
}
function sessionPart(ctx, handles) {
	return {
		...lifetimeOf(ctx),
		sessionEvents: new SessionEvents(ctx, handles),
		shell: new Shell(ctx, handles)
	};
}
function modelHost(ctx) {
	return { defaultModel: new DefaultModel(ctx) };
}
function workspaceHost(ctx) {
	return {
		...lifetimeOf(ctx),
		workspaces: new Workspaces(ctx),
		models: new Models(ctx)
	};
}
function webHost(ctx) {
	return {
		...lifetimeOf(ctx),
		webServer: new WebServer(ctx)
	};
}
// frontend/bridge/host/adapter/pageRepair.ts
/**
* Makes the page of the 0.2.1rc2 wheel load. No file of the harness is changed.
*
* That build ships one package only nested under a sibling, so its workspace controller cannot import it and the page
* shows nothing but "Failed to load plugins". Delete this file when that build no longer matters.
*/
var BROKEN_BUILD = "0.2.1-rc.2";
var MISPLACED = "@deepseek-ai/dsh-host-directory-picker";
async function repairPage(ctx, version) {
	const controller = [...ctx.get("loader")?.entries() ?? []].find((entry) => entry.options.id === "workspace-controller");
	if (version !== BROKEN_BUILD || !controller) return;
	registerHooks({ resolve(specifier, context, next) {
		if (specifier !== MISPLACED) return next(specifier, context);
		try {
			return next(specifier, context);
		} catch {
			return next(specifier, {
				...context,
				parentURL: next(`${MISPLACED}-browse`, context).url
			});
		}
	} });
	await controller.refresh().catch(() => {});
	await controller.refresh();
}
// frontend/bridge/host/adapter/harness.ts
/** Checks that the harness is one that we support, and starts each part of the bridge once its services exist. */
/** Takes the context that the harness passes to a plugin. Resolves with nothing if the bridge is to stay idle. */
async function openHarness(pluginContext) {
	const ctx = pluginContext;
	const version = (await ctx.get("loader")?.import("@deepseek-ai/dsh-app-boot"))?.getDshRuntimeVersion?.() ?? "0";
	if (version.split("-")[0] !== "0.2.1") {
		warn(`doing nothing: it needs dsh 0.2.1, and this is ${version}.`);
		return;
	}
	const profile = ctx.get("profileContext");
	if (!profile) return void 0;
	return {
		...lifetimeOf(ctx),
		version,
		profile: profile.name,
		home: profile.home,
		async withSessions(start) {
			const { scopeParentOf } = await ctx.get("loader")?.import("@deepseek-ai/dsh-scope") ?? {};
			ctx.inject(["agents"], (ready) => start(sessionHost(ready, new Handles(ready, (agent) => scopeParentOf?.(agent)))));
		},
		withDefaultModel: (start) => void ctx.inject(["llm", "agentDefaultModel"], (ready) => start(modelHost(ready))),
		withWorkspaces: (start) => void ctx.inject(["workspaceRegistry", "loader"], (ready) => start(workspaceHost(ready))),
		withWebServer: (start) => void ctx.inject(["webServer", "connection"], (ready) => start(webHost(ready))),
		repair: () => repairPage(ctx, version)
	};
}
// frontend/bridge/host/adapter/webLogin.ts
/** Notices a browser logging in to the harness with the address that `dsh web` prints. */
var REQUEST_STARTED = "http.server.request.start";
/** Sets a cookie of ours in the response to each successful login. */
function addCookieAtLogin(makeCookie) {
	const onRequest = (event) => safely("join the harness's login", () => {
		const { request, response } = event;
		if (request.url?.startsWith("/?") && request.url.includes("token=")) addCookie(response, makeCookie);
	});
	subscribe(REQUEST_STARTED, onRequest);
	return () => unsubscribe(REQUEST_STARTED, onRequest);
}
/** Adds our cookie only beside the harness's, which it sets only when the secret in the address is right. */
function addCookie(response, makeCookie) {
	const writeHead = response.writeHead.bind(response);
	response.writeHead = (status, ...rest) => {
		const headers = rest[0];
		const theirs = headers?.["set-cookie"] ?? response.getHeader("set-cookie");
		if (typeof theirs === "string" && theirs.startsWith("dsh-auth-")) safely("add our cookie", () => {
			rest[0] = {
				...headers,
				"set-cookie": [theirs, makeCookie(/; *Secure/i.test(theirs))]
			};
		});
		return writeHead(status, ...rest);
	};
}
// frontend/src/wire/tables.ts
var MESSAGE_BYTES = 33554432;
// frontend/bridge/host/connection.ts
/** Keeps one socket open to the daemon, starting the daemon whenever it is absent and not stopped on purpose. */
var API = "/api/agent-plugins/";
var TOKEN_SECONDS = 60;
var HANDSHAKE_MS = 3e4;
var STARTING_POLL_MS = 20;
var STARTING_MS = 1e4;
var WAITING_POLL_MS = 500;
/** The delay between starts doubles while a daemon keeps dying, and is reset once one has stayed up. */
var SHORTEST_BACKOFF_MS = 1e3;
var LONGEST_BACKOFF_MS = 3e4;
var Connection = class {
	home;
	startCommand;
	listener;
	/** Turns true when the daemon is stopped on purpose, and false again when someone else starts one. */
	isAutostartOff = false;
	incompatiblePid;
	versionCheckedPid;
	current;
	hasEnded = false;
	startedAt = 0;
	backoff = 0;
	lastFailure = "";
	constructor(home, startCommand, listener) {
		this.home = home;
		this.startCommand = startCommand;
		this.listener = listener;
	}
	async run() {
		while (!this.hasEnded) {
			try {
				await this.replaceOlderDaemon();
				await this.connect();
				if (!this.hasEnded && !this.isAutostartOff && Date.now() >= this.startedAt + this.backoff) this.startDaemon();
			} catch (error) {
				this.reportFailedStart(reasonOf(error));
			}
			const isStarting = !this.isAutostartOff && Date.now() - this.startedAt < STARTING_MS;
			await setTimeout$1(isStarting ? STARTING_POLL_MS : WAITING_POLL_MS, void 0, { ref: false });
		}
	}
	/** Gives up on the connected daemon, which cannot speak our protocol, and starts no other. */
	markIncompatible() {
		this.incompatiblePid = this.current?.pid;
		this.isAutostartOff = true;
	}
	end() {
		this.hasEnded = true;
		this.current?.socket.close();
	}
	/**
	* Runs the start command once for each daemon of another version, and waits for the outcome.
	*
	* Only Python orders versions: the command takes the place of an older daemon, and otherwise exits.
	*/
	async replaceOlderDaemon() {
		const found = this.home.daemon();
		if (!found || found.version === "0.2.0" || found.pid === this.versionCheckedPid) return;
		this.versionCheckedPid = found.pid;
		let hasExited = false;
		this.runStartCommand((failure) => {
			hasExited = true;
			if (failure) warn(`could not check whether the daemon of version ${found.version} is out of date: ${failure}`);
		});
		const isReplaced = () => (this.home.daemon()?.pid ?? found.pid) !== found.pid;
		const deadline = Date.now() + STARTING_MS;
		while (!hasExited && !isReplaced() && !this.hasEnded && Date.now() < deadline) await setTimeout$1(STARTING_POLL_MS, void 0, { ref: false });
	}
	/** Resolves when there is no connection, either at once or after it has closed. */
	async connect() {
		const daemon = this.home.daemon();
		if (this.hasEnded || !daemon || daemon.pid === this.incompatiblePid) return;
		const token = this.home.issueToken(TOKEN_SECONDS, {
			once: true,
			pid: daemon.pid
		});
		let hasOpened = false;
		try {
			const socket = new WebSocket(`${daemon.url.replace("http", "ws")}${API}bridge`, ["loadout", `bearer.${token}`]);
			this.current = {
				socket,
				pid: daemon.pid
			};
			const timeout = setTimeout(() => socket.close(), HANDSHAKE_MS).unref();
			await new Promise((resolve) => {
				socket.onclose = socket.onerror = resolve;
				socket.onopen = () => {
					clearTimeout(timeout);
					if (!this.home.isTokenSpent(token)) return socket.close();
					hasOpened = true;
					this.isAutostartOff = false;
					socket.onmessage = (event) => this.listener.received(event.data);
					this.listener.opened(socket, daemon.url);
				};
			});
			clearTimeout(timeout);
		} finally {
			this.current = void 0;
			this.isAutostartOff ||= hasOpened && this.home.wasStopped(daemon.pid);
			this.listener.closed();
			this.home.revokeToken(token);
		}
	}
	startDaemon() {
		const hasLasted = Date.now() - this.startedAt > this.backoff + STARTING_MS;
		this.backoff = hasLasted ? SHORTEST_BACKOFF_MS : Math.min(this.backoff * 2, LONGEST_BACKOFF_MS);
		this.startedAt = Date.now();
		this.runStartCommand((failure) => failure && this.reportFailedStart(failure));
	}
	/** Spawns the start command so that it outlives the harness. `onExit` gets the reason if the command failed. */
	runStartCommand(onExit) {
		const [program = "", ...parameters] = this.startCommand;
		this.home.create();
		const logFile = join(this.home.root, "daemon.log");
		const log = openSync(logFile, "a", 384);
		try {
			const env = {
				...process.env,
				DSH_HOME: this.home.dsh
			};
			spawn(program, parameters, {
				cwd: this.home.root,
				env,
				detached: true,
				stdio: [
					"ignore",
					log,
					log
				]
			}).on("error", (error) => onExit(reasonOf(error))).on("exit", (code) => onExit(code ? `it exited with code ${code}; see ${logFile}` : void 0)).unref();
		} finally {
			closeSync(log);
		}
	}
	reportFailedStart(reason) {
		if (reason !== this.lastFailure) warn(`the daemon could not be started: ${reason}`);
		this.lastFailure = reason;
		this.listener.unavailable();
	}
};
// frontend/bridge/host/heartbeat.ts
/** Tells a stalled daemon from a slow answer, by asking for a sign of life for as long as anyone waits on it. */
var BEAT_MS = 1e3;
/** Beats are counted in place of time, so a harness that was itself held up does not blame the daemon. */
var MISSED_BEATS = 8;
var Heartbeat = class {
	sendBeat;
	waiters = /* @__PURE__ */ new Set();
	timer;
	unanswered = 0;
	constructor(sendBeat) {
		this.sendBeat = sendBeat;
	}
	/** Stays true until the daemon next says anything, as it does when it goes on and finds our beats. */
	get isStalled() {
		return this.unanswered >= MISSED_BEATS;
	}
	/** Calls `onStall` if the daemon stalls before the returned function is called. */
	watch(onStall) {
		this.waiters.add(onStall);
		this.timer ??= setInterval(() => this.beat(), BEAT_MS).unref();
		return () => this.waiters.delete(onStall);
	}
	/** Notes a sign of life, or the end of the connection. */
	reset() {
		this.unanswered = 0;
	}
	beat() {
		if (this.isStalled || this.waiters.size === 0 && this.unanswered === 0) {
			clearInterval(this.timer);
			this.timer = void 0;
		} else {
			this.unanswered++;
			this.sendBeat();
		}
		if (this.isStalled) for (const onStall of [...this.waiters]) onStall();
	}
};
// frontend/bridge/host/plan.ts
var TABLES = [
	"skills",
	"commands",
	"prompts",
	"servers",
	"features",
	"hidden",
	"epoch"
];
var isText = (value) => typeof value === "string";
var matches = (pattern, value) => isText(value) && pattern.test(value);
function isValid(row) {
	if (!isText(row?.id)) return false;
	if (row.table === "hidden" || row.table === "features" || row.table === "epoch") return true;
	if (row.table === "servers") {
		const isTool = (tool) => matches(/^[\w-]{1,64}$/, tool?.name) && isText(tool?.description) && tool.inputSchema?.type === "object";
		return Array.isArray(row.tools) && Array.isArray(row.denied) && Array.isArray(row.allowed ?? []) && row.tools.every(isTool) && matches(/^[\w-]{1,32}$/, row.mount) && isText(row.instructions);
	}
	if (!matches(/\S/, row.description)) return false;
	if (row.table === "commands" || row.table === "prompts") return matches(/^[a-z][a-z0-9_-]*$/, row.name) && isText(row.hint);
	const flags = [
		row.modelInvocable,
		row.userInvocable,
		row.native
	];
	return row.table === "skills" && matches(/^[a-z0-9]+(-[a-z0-9]+)*$/, row.name) && isText(row.directory) && flags.every((flag) => typeof flag === "boolean");
}
var PlanTables = class {
	skills = /* @__PURE__ */ new Map();
	commands = /* @__PURE__ */ new Map();
	prompts = /* @__PURE__ */ new Map();
	servers = /* @__PURE__ */ new Map();
	features = /* @__PURE__ */ new Map();
	epoch = /* @__PURE__ */ new Map();
	hidden = /* @__PURE__ */ new Map();
	constructor(hiddenSkills) {
		for (const name of hiddenSkills) this.hidden.set(name, true);
	}
	/** Returns the tables that changed. A message of the wrong shape throws before it changes any. */
	apply(plan) {
		if (!Array.isArray(plan.put) || !Array.isArray(plan.drop)) throw new Error("a plan has no rows");
		const tables = new Map(TABLES.map((name) => [name, this[name]]));
		const changed = new Set(plan.snapshot === true ? tables.keys() : []);
		for (const name of changed) tables.get(name)?.clear();
		for (const key of plan.drop) if (tables.get(key?.table)?.delete(key.id)) changed.add(key.table);
		for (const row of plan.put.filter(isValid)) {
			tables.get(row.table)?.set(row.id, row);
			changed.add(row.table);
		}
		return changed;
	}
};
// frontend/bridge/host/waiting.ts
/** Waits for a promise for a limited time, and resolves with nothing if the time runs out. */
var LONGEST_TIMER_MS = 2 ** 31 - 1;
async function withTimeout(milliseconds, work) {
	let timer;
	const timeout = new Promise((resolve) => {
		timer = setTimeout(() => resolve(void 0), Math.min(milliseconds, LONGEST_TIMER_MS));
	});
	return Promise.race([work, timeout]).finally(() => clearTimeout(timer));
}
// frontend/src/i18n/zh-facts.ts
var PHRASES = {
	string: "字符串",
	number: "数字",
	boolean: "布尔值",
	object: "对象",
	array: "数组",
	stdio: " stdio",
	"positive-integer": "正整数",
	"positive-number": "正数",
	"array-of-strings": "字符串数组",
	"object-of-strings": "值为字符串的对象",
	"regular-expression": "正则表达式",
	"https-address": "带路径的 HTTPS 地址",
	"matcher-limit": "匹配器最多 {count} 个字符",
	"alias-limit": "别名最多重复 {count} 个字符",
	"repair-limit": "一次修复最多解析 {count} 个字符",
	"yaml-size-limit": "YAML 最大 {size}",
	"yaml-value-limit": "{count} 个 YAML 值",
	"version-limit": "{count} 个版本",
	"file-limit": "{count} 个文件",
	"entry-limit": "{count} 个条目",
	"entry-list-limit": "条目列表最大 {size}",
	"unread-versions": "无法读取其版本列表",
	"too-many-folders": "需要监视的文件夹超过 {count} 个",
	"message-limit": "每条消息 {size}",
	"unpacked-limit": "解压后 {size}",
	"schema-rule": "只能包含“mcpServers”和值为 {schema} 的“$schema”",
	"type-rule": "“type”须为 stdio、streamable-http 或 sse",
	"field-rule": "不能有“{field}”字段",
	"command-rule": "“command”须为程序名，或套件内以 ./ 开头的路径",
	"env-rule": "“env”不能设置 PLUGIN_ROOT 或 PLUGIN_DATA",
	"cwd-rule": "“cwd”须位于套件自己的文件夹内",
	"url-rule": "“url”须为有效的地址",
	"https-rule": "“url”须为 HTTPS，且不含用户名和片段",
	"header-rule": "请求头不能重名",
	"sse-transport": "SSE 传输",
	"process-per-workspace": "为每个工作区单独启动进程",
	"market-features": "其套件的技能、命令、角色、钩子和服务器，以及 ~/.agents/mcp.json 中的服务器",
	"panel-features": "/mcp 命令和探测工具",
	"scope-features": "各工作区的范围及其在输入框中的按钮",
	"rule-features": "各工作区的默认值规则",
	"empty-file": "文件为空",
	"unsafe-edit": "无法安全地修改它",
	"irregular-file": "不是普通文件",
	"relative-path": "请给出完整路径",
	"odd-character": "{said}（此处是 {character}）",
	"impossible-name": "某个条目的名称不能用作文件名",
	"unpinned-suite": "套件 {suite} 缺少来源或提交",
	"stray-override": "{key} 不是其套件中的服务器",
	"no-list": "其中没有列表。空列表应写作 []。",
	"unknown-tag": "第 {line} 行有未知的标签。",
	"repeated-key": "第 {line} 行的映射有重复的键。",
	"not-a-mapping": "第 {line} 行的条目不是映射。",
	"too-many-redirects": "重定向超过了 {count} 次",
	"no-answer": "{seconds} 秒内没有响应。",
	"no-such-version": "仓库中没有版本“{version}”",
	"no-oauth": "此服务器不使用 OAuth。",
	"insecure-sign-in": "它的登录页面不是 HTTPS。",
	"addresses-tried": "{said} 已尝试：{addresses}。",
	"not-lsp": "它不支持语言服务器协议。",
	"no-harness-connected": "没有已连接的 Harness",
	"not-a-translation": "它的回答不是译文",
	"start-failed": "启动失败",
	"not-started": "未能按时启动",
	"not-stopped": "未能按时停止",
	"no-keychain": "此处无法访问任何钥匙串",
	"keychain-silent": "钥匙串没有响应",
	"lock-held": "另一个程序占用了它的锁",
	"null-character": "其中含有空字符",
	"digest-needs-archive": "只有压缩包才有 SHA-256",
	"choose-one": "请从 {choices} 中选择一个",
	"no-choices": "无",
	usage: "用法为 {usage}",
	"kind-switch-is-global": "套件中某一类资源的开关是全局的",
	"kind-switch-needs-suite": "只有套件才能按类别开关",
	"workspace-or-preset": "请只指定工作区或预设中的一个",
	"switch-the-server": "请直接开关该服务器，而不是它的全部工具",
	"outside-workspace": "该文件不在工作区内",
	"position-needed": "请给出 1 到 {last} 之间的行号，以及符号或字符位置",
	"no-such-symbol": "第 {line} 行没有“{symbol}”",
	manual: "只能由你按名称调用。",
	"switched-off": "它已停用。",
	"suite-off": "所属套件已停用，或该套件中的这一类资源已停用。",
	"file-off": "它已在自己的文件中停用。",
	"name-belongs-to": "它的名称已属于 {winner}。",
	"name-belongs-to-another": "它的名称已属于另一项。",
	untrusted: "你尚未信任此工作区。",
	"review-workspace": "在“工作区”中审阅 {folder}，或运行 `dsh-loadout workspace trust`",
	"review-suite": "用 `dsh-loadout update {suite}` 更新该套件，或将其卸载",
	unapproved: "它运行的内容在你批准之后有了变化。",
	"scope-leaves-out": "此范围未包含它。",
	"scope-leaves-suite-out": "此范围未包含它所属的套件。",
	"preset-leaves-out": "此预设未包含它。",
	"preset-leaves-suite-out": "此预设未包含它所属的套件。",
	"tool-denied": "你已禁用它。",
	"tool-excluded": "它的声明排除了它。"
};
// frontend/src/i18n/zh-problems.ts
var WORDING = {
	unreadable: ["无法读取：{reason}。", "请确认它存在且你有读取权限。"],
	unwritable: ["无法写入：{reason}。", "请检查权限和剩余空间。"],
	"not-text": ["不是 UTF-8 文本。", "请以 UTF-8 编码保存。"],
	"too-large": ["超出了上限：{limit}。", "请将它缩小。"],
	"too-deep": ["嵌套超过了 {limit} 层。", "请减少嵌套。"],
	"bad-syntax": ["第 {line} 行无法解析：{reason}。", "请修正该行。"],
	"bad-field": ["“{field}”的类型必须是{expected}。", "请修正该字段。"],
	"missing-field": ["“{field}”缺失或为空。", "请补上该字段。"],
	unclosed: ["它的 frontmatter 没有写在两行 --- 之间。", "请在其上方和下方各写一行。"],
	misnamed: ["它的文件名不是 {name}，因此不会被读取。", "请重命名。"],
	"file-changed": ["它在此期间被其他程序改动了。", "请先查看，再重试。"],
	"file-locked": ["另一个程序正在写入它。", "请稍后重试。"],
	"path-escapes": ["路径“{path}”指向了所在文件夹之外。", "请联系作者将它放回文件夹内。"],
	"path-missing": ["路径“{path}”不存在。", "请联系作者修正或删除它。"],
	"unknown-entry": ["该条目的来源类型未知：{kind}。", "请告知其作者。"],
	"command-entry": ["它需要运行“{command}”来获取文件。", "我们不会这样做，请改为添加文件夹。"],
	"local-entry": ["来自别处的目录指向了本机上的位置。", "请自行将其添加为来源。"],
	ignored: ["未读取“{field}”。", "套件的其余部分不受影响。"],
	"off-specification": ["不符合套件格式的要求：{rule}。", "请告知其作者。"],
	"option-needed": ["它需要“{title}”。", "请填写；在命令行中使用 --option {key}=VALUE。"],
	"no-update": ["没有可用的更新。", "请刷新其来源以检查更新。"],
	"no-earlier-copy": ["它未曾更新，因此没有更早的副本。", "无需操作。"],
	"needs-program": ["它要运行“{program}”，但 PATH 中没有。", "请先安装。"],
	"literal-secret": ["其中明文写有密钥。", "请弄清它属于谁。"],
	"hidden-text": ["其中有不可见的字符：{characters}。", "模型会读到它们。"],
	"piped-download": ["它会运行下载来的内容：{line}", "这些代码无法事先审查。"],
	"wrong-digest": ["应为 {expected}，实为 {actual}。", "请检查地址和摘要。"],
	"no-registry": ["没有配置 npm 仓库。", "请安装 npm，或设置 npm_config_registry。"],
	"no-suites": ["其中没有套件，也没有技能。", "请选择一个市场、一个套件或一个技能文件夹。"],
	"bad-name": ["“{name}”无法用作名称。", "请使用拉丁字母、数字和连字符。"],
	"repeated-key": ["“{field}”出现了不止一次，且取值不同。", "请只保留一个。在此之前只读取最后一个。"],
	misplaced: ["“{field}”不在“{parent}”之内，因此不会被读取。", "请将它移入其中。"],
	"never-met": ["它永远不会运行：“if”针对的是工具调用，而 {event} 没有工具调用。", "请删除“if”。"],
	duplicate: ["前面已有一个名为“{name}”的条目。", "请重命名其中一个。"],
	renamed: ["“{name}”已属于 {winner}，因此这一项名为“{alias}”。", "两者都可用，调用这一项请用“{alias}”。"],
	shadowed: ["Harness 使用的是 {winner} 中的“{name}”。", "请重命名其中一个。"],
	"unknown-transport": ["未知的传输方式“{transport}”。", "请使用 stdio、http 或 sse。"],
	"not-watched": ["无法跟踪这里的改动：{reason}。", "编辑后请点击“刷新”。"],
	"bad-location": ["没有这个文件夹或压缩包，它也不是 git 地址。", "请填写完整路径、git 地址或 owner/repo。"],
	"insecure-url": ["压缩包只能通过 HTTPS 下载。", "请使用 https:// 地址。"],
	"bad-archive": ["不是完整的 tar 或 zip 压缩包：{reason}。", "请重新下载。"],
	"download-failed": ["下载失败：{reason}。", "请检查地址和网络连接。"],
	"git-failed": ["git 无法获取：{reason}", "请检查地址、分支和访问权限。"],
	"program-missing": ["在 {path} 中找不到“{program}”。", "请安装它，或将它加入 PATH。"],
	"source-exists": ["来源“{id}”已存在。", "请刷新它，或换一个名称添加。"],
	"source-changed": ["在你查看之后，它发生了变化。", "请重新查看。"],
	"not-found": ["没有名为“{name}”的项。", "请对照列表检查拼写。"],
	ambiguous: ["“{name}”对应多个项。", "请指定其中一个：{choices}。"],
	"not-installed": ["套件“{name}”尚未安装。", "请先安装。"],
	"not-yours": ["它不是你自己的资源。", "请创建你自己的副本。"],
	"other-name": ["其前置元数据中的名称是“{name}”。", "请让两处名称一致。"],
	"not-yaml": ["第 {line} 行不是有效的 YAML：{reason}。", "单独使用 Harness 时它会被丢弃，请给该值加上引号。"],
	"no-such-event": ["Harness 没有与“{event}”对应的事件。", "此钩子不会运行。"],
	"hook-type": ["只运行命令类型的钩子，而它的类型是“{type}”。", "此钩子不会运行。"],
	"hook-failed": ["它以退出码 {code} 结束：{line}", "请修正该钩子，或将其停用。"],
	"hook-failed-silently": ["它以退出码 {code} 结束，且没有输出错误信息。", "请修正该钩子，或将其停用。"],
	"misspelt-event": ["没有“{event}”这个事件，但有“{meant}”。", "请修正名称。"],
	"bad-matcher": ["“matcher”既不是名称列表，也不是有效的{expected}。", "请修正该字段。"],
	"rule-as-matcher": ["“{rule}”永远不会匹配：“matcher”只接受工具名称，规则应写在“if”中。", "请在“matcher”中写“{tool}”，并在该钩子的“if”中写“{rule}”。"],
	"hook-buried-json": ["它在 JSON 之前输出了其他文本，因此其决定被忽略。", "请将其他文本输出到 stderr。"],
	"hook-bad-json": ["它的输出不是完整的 JSON：{reason}。", "请修正该钩子，或将其停用。"],
	"guard-unapproved": ["此守卫钩子是新增的或已被更改，在你批准之前不会运行。", "请在“扩展”中查看它。"],
	"guard-missing": ["此守卫钩子不会按所写的内容运行。{reason}", "请在“扩展”中查看它。"],
	"server-missing": ["此会话缺少该服务器。{reason}", "请在“扩展”中查看它。"],
	"declarations-unread": ["其中的守卫钩子或服务器可能缺失或已过时。{reason}", "请修正该文件。"],
	"project-untrusted": ["你尚未信任此项目，因此本会话缺少它声明的 {count} 项内容。", "请在“扩展”中审阅它，或使用 `dsh-loadout workspace trust`。"],
	"state-unknown": ["状态文件无法读取，因此本会话没有服务器和套件，守卫钩子的检查改为询问你。", "请运行 `dsh-loadout doctor`。"],
	"no-language-server": ["没有语言服务器处理此文件。", "支持的扩展名：{choices}。"],
	"lsp-lacks": ["此语言服务器不支持 {operation}。", "请换一种操作。"],
	"nothing-to-undo": ["没有可撤销的操作。", "请在历史记录中查看可撤销的操作。"],
	"undo-conflict": ["“{name}”在该操作之后又发生了变化。", "请先撤销后来的更改。"],
	cancelled: ["操作已取消。", "没有任何改动。"],
	interrupted: ["后台进程在操作完成前退出了。", "没有任何改动，请重试。"],
	"state-damaged": ["状态文件已损坏，因此拒绝更改：{reason}", "请修正它，或用 `dsh-loadout restore` 恢复。"],
	"state-too-new": ["状态文件的格式版本为 {format}，来自更新的版本。", "请升级 dsh-loadout。"],
	"no-good-state": ["没有记录过完好的状态。", "请修正该文件，或将它移走。"],
	"history-lost": ["历史记录已损坏，已另行保存。", "其他内容没有丢失。"],
	"not-a-patch": ["它不是可以安全修改的列表。", "请将它改为单个 YAML 列表。"],
	"cannot-run": ["因 {place} 而无法启动：{reason}。", "请检查命令及其工作目录。"],
	"bad-url": ["“{field}”不是 http:// 或 https:// 地址。", "请填写完整的地址。"],
	"bad-entry": ["“{field}”中的“{name}”无法原样发送。", "请去掉其中的换行和多余符号。"],
	"unknown-field": ["套件的服务器不支持“{field}”。", "请删除该字段。"],
	"name-taken": ["已有名为“{name}”的服务器。", "请换一个名称。"],
	"secret-elsewhere": ["密钥 {names} 是为 {address} 提供的，因此不会发送到这里。", "如果它也适用于此处，请用 `dsh-loadout secret set {names}` 重新输入。"],
	"keychain-failed": ["无法从系统钥匙串取得加密密钥：{reason}。", "请解锁钥匙串或登录桌面后重试。数据没有丢失。"],
	"key-lost": ["加密密钥已丢失，无法读取已保存的密钥。它们保持原样。", "请恢复加密密钥。若已无法找回，请删除 {folder} 中的 key.json 和 *.encrypted，然后重新输入。"],
	undecryptable: ["无法解密：内容已损坏，或由另一个加密密钥加密。", "请从备份恢复，或删除后重新输入其中的内容。"],
	"key-in-file": ["未找到钥匙串，加密密钥保存在此文件中，任何能读取你文件的程序都能使用它。", "模型也不例外。请只给服务器提供可撤销的令牌。"],
	"mask-edited": ["“{field}”中的 [redacted] 没有对应的已存密钥。", "请重新输入完整的值。"],
	"mount-taken": ["名称“{name}”已被 {winner} 挂载。", "请重命名或移除其中一个。"],
	"guard-held": ["守卫 {name} 的声明已与你批准的不同。已批准的版本仍然生效。", "如要接受这一变化，请{step}。"],
	"guard-asks": ["守卫 {name} 在你批准之后已有变化，无法运行，因此改为询问你。", "请撤销这一变化，或{step}。"],
	"guard-ends": ["这会停用守卫 {name}，它运行的是：{command}", "只有在你自己修改或删除了它时才继续。"],
	"guard-incomplete": ["无法读取该守卫的文件，其中的密钥也没有留存副本，因此改为询问你。", "请修正该文件。"],
	"hooks-unknown": ["无法读取该文件，也不知道其中有哪些钩子，因此可能缺少守卫。", "请修正该文件。"],
	"trust-inherited": ["这个 git 工作树沿用 {folder} 的信任。", "请停止信任那个项目。"],
	unapproved: ["它运行的内容在你批准之后已有变化。", "请查看其声明并批准。"],
	"harness-owned": ["此服务器归 Harness 所有。", "请在 Harness 中更改它的配置行，或在这里接管。"],
	"suite-owned": ["此服务器由套件声明。", "请停用它，或卸载该套件。"],
	"backend-lacks": ["Harness 自带的客户端不支持：{feature}。", "请改由 dsh-loadout 连接。"],
	"has-expression": ["它的配置行用 JavaScript 计算“{field}”。", "请手动添加该服务器。"],
	"relative-row": ["它的路径“{path}”相对于 Harness 的工作目录，而当前没有运行中的 Harness 可以告知该目录。", "请先启动 Harness，或为该行写出完整路径。"],
	"row-unseen": ["它的配置行位于某个插件包或 --patch 文件中。", "请在那里更改。这里只能停用它。"],
	"writes-forbidden": ["设置禁止更改 Harness 的配置行。", "请自行复制该片段。"],
	"not-loaded": ["已保存，但 {seconds} 秒后 Harness 仍未加载。", "请重启 Harness 或撤销。也可能是 --patch 覆盖了该行。"],
	"missing-secret": ["它需要 {names}，但尚未设置。", "请设置：`dsh-loadout secret set {first}`。"],
	crashed: ["启动时退出，退出码为 {code}。", "请查看其输出，排除原因后重试。"],
	exited: ["运行中退出，退出码为 {code}。", "请查看其输出。下次调用时会重新启动。"],
	refused: ["{host} 上没有程序在监听。", "请启动该服务器，或更正地址。"],
	"no-such-host": ["无法解析域名 {host}。", "请检查拼写和网络连接。"],
	"tls-failed": ["无法与 {host} 建立可信的安全连接。", "请检查它的证书。"],
	"timed-out": ["在 {seconds} 秒内没有响应。", "请重试，或延长超时时间。"],
	"sign-in-needed": ["它要求你登录。", "请在详情中登录，或使用 `mcp login`。"],
	"sign-in-failed": ["登录失败：{reason}", "请重试，或配置客户端 ID 或令牌。"],
	"http-401": ["它拒绝了所提供的凭据（HTTP 401）。", "请更换发送给它的令牌。"],
	"http-403": ["它禁止此访问（HTTP 403）。", "请检查账号或令牌的权限。"],
	"http-404": ["该路径上没有服务器（HTTP 404）。", "请检查地址，很多地址以 /mcp 或 /sse 结尾。"],
	"http-429": ["它正在限制请求（HTTP 429）。", "请稍后重试。"],
	"http-failed": ["它返回了 HTTP {status}。", "请稍后重试，或告知其维护者。"],
	"wrong-transport": ["它有响应，但不是基于 {transport} 的 MCP。", "请检查传输方式和地址。"],
	"other-transport": ["它实际使用 {transport}，与声明不符。", "请将类型改为该值。"],
	noise: ["它向 stdout 写入了其他文本：{line}", "请让它把日志写到 stderr。"],
	"only-noise": ["它向 stdout 写入的不是 MCP 消息：{line}", "请以 stdio 模式启动它。"],
	"connection-lost": ["连接已断开。", "下次调用时会重新连接。"],
	"server-failed": ["出错了：{reason}", "请查看详情，排除原因后重试。"],
	"bad-tool": ["有 {count} 个工具无法使用，已略过。", "请告知其作者。"],
	"endless-list": ["它的列表没有尽头，已停止读取。", "请告知其作者。"],
	"too-many-tools": ["它提供的工具超过 {limit} 个。", "请让它少提供一些。"],
	"call-failed": ["服务器拒绝了请求：{reason}", "请检查参数。"],
	"result-too-large": ["调用已执行，但结果超过了 {limit} 的上限。", "请每次少请求一些。"],
	"bad-reply": ["调用可能已执行，但无法读取其回复。", "请告知服务器的作者。"],
	"no-such-server": ["没有名为“{name}”的服务器。", "现有的服务器：{choices}。"],
	"tool-denied": ["工具“{name}”已停用。", "请在服务器详情中允许它。"],
	"server-off": ["服务器“{name}”已停用。", "请先启用。"],
	unconfirmed: ["“{name}”可能会做出更改。", "请确认后再次发送。"],
	"wrong-server": ["这里针对的是“{name}”，而“server”指向了另一个。", "请去掉“server”。"],
	"no-such-folder": ["“{path}”不是文件夹。", "请给出一个已存在文件夹的完整路径。"],
	"bad-mode": ["“{mode}”不是有效的模式。", "请将“mode”设为 default、whitelist 或 blacklist。"],
	misspelt: ["“{field}”不会被读取，它看起来像“{meant}”。", "请更正拼写。"],
	"not-a-name": ["“{field}”中有一项不是普通的名称。", "请写出每个完整的名称，不要使用 *。"],
	conflicting: ["“{field}”出现了不止一次，且取值不同。", "请只保留一个。"],
	"no-list": ["它的黑名单没有列出任何内容，而“{field}”不会被读取。", "请在“skills”或“mcps”中列出名称。"],
	"scope-stale": ["仍沿用它上一次有效的内容。{reason}", "请修正或删除该文件。"],
	"scope-shut": ["此处的会话得不到它所管理的任何资源。{reason}", "请修正或删除该文件。"],
	untrusted: ["它来自你尚未信任的工作区。", "请查看并信任该工作区。"],
	"needs-trust": ["它会运行项目中的代码，而你尚未信任 {workspace}。", "请信任该工作区，或写出你所指程序的完整路径。"],
	"needs-workspace": ["它会运行项目中的代码，因此只在受信任的工作区中、在沙箱内启动。", "请在那里开始会话，或在那里运行 `dsh-loadout mcp probe`。"],
	"no-sandbox": ["它会运行项目中的文件，但无法为它建立沙箱：{reason}", "请修复 Harness 的沙箱，或允许它在沙箱外运行。"],
	"stopped-by-sandbox": ["它会运行工作区中的文件，因此处于沙箱内，而沙箱阻止了它的写入：{line}", "请在其详情中或用 `dsh-loadout sandbox let-out` 允许它在沙箱外运行，或让它只写入会话可写的位置。"],
	"sandbox-needs-harness": ["它会运行项目中的文件，因此需要正在运行的 Harness 提供沙箱。", "请启动 Harness，或允许它在沙箱外运行。"],
	"project-owned": ["此服务器由项目声明。", "请编辑项目自己的文件。"],
	"no-such-preset": ["Harness 没有名为“{name}”的预设。", "现有的预设：{choices}。"],
	"preset-failed": ["无法应用“{name}”：{reason}。", "请选择其他预设。"],
	"full-access": ["此处的新会话将不受沙箱限制，且从不询问。", "请确认后再次发送。"],
	"sessions-lost": ["它已损坏，已移至一旁。", "恢复的会话会重新锁定范围，请重新选择其预设。"],
	"not-deferrable": ["“{name}”无法按需加载。", "只有模型可用的技能和角色，以及由我们连接的服务器可以按需加载。"],
	"not-in-session": ["在此会话中无法这样调用“{name}”。", "请检查它的开关、会话的范围，以及谁可以调用它。"],
	"not-on-demand": ["没有名为“{name}”的按需项。", "请使用 loadout_find 给出的名称。"],
	"wrong-arguments": ["参数不符合要求：{reason}。", "请重新发送。"],
	"needs-extra": ["它需要尚未安装的软件包。", "请安装 `{extra}` 附加依赖。"],
	"usage-lost": ["使用统计已损坏，已移至一旁。", "统计将重新开始。"],
	"no-equivalent": ["“{field}”在这里没有对应项，已略过。", "请确认没有它也能正常工作。"],
	"one-project": ["它原本只用于 {project}，因此导入后处于停用状态。", "如果所有工作区都可以使用，请启用它。"],
	"bad-shape": ["某个条目不符合该工具的格式：{reason}。", "请修正，或手动添加。"],
	"edited-copy": ["已安装的副本被修改过，其他人无法获得相同内容。", "请重新安装。"],
	"secret-address": ["其地址包含密钥，无法共享。", "请改用不含密钥的地址。"],
	"no-servers": ["其中没有声明 MCP 服务器。", "请提供某个客户端或某个服务器的配置。"],
	"no-pasted-server": ["其中没有带命令或 URL 的服务器。", "请粘贴完整的声明。"],
	"still-active": ["插件 {plugin} 仍在启用，因此以下内容会重复：{twice}。", "请将它从 Harness 中移除。"],
	"wide-rule": ["此处的新会话将不受沙箱限制，且从不询问。", "除非确有此意，否则请不要导入。"],
	"no-lock": ["没有这个文件。", "请用 `dsh-loadout lock` 生成。"],
	"bad-lock": ["此版本无法读取该锁定文件：{reason}。", "请升级，或重新生成。"],
	"lock-mismatch": ["其内容与锁定文件不符，因此未安装任何内容。", "请查明原因后重新锁定。"],
	"not-shared": ["队友无法通过此文件获得 {names}。", "请将其放到所有人都能访问的来源或项目中。"],
	"servers-left-out": ["未包含你的这些服务器：{names}。", "如需共享，请运行 `dsh-loadout lock --with NAME`。"],
	unlinked: ["桥接插件未关联，也没有已连接的 Harness。", "请运行 `dsh-loadout link`，或用 `dsh-loadout up` 启动。"],
	"stops-boot": ["Harness 无法使用此文件启动：{reason}", "请修正，或运行 `dsh-loadout doctor --repair`。"],
	"idle-operation": ["其中的“{name}”操作会被 Harness 忽略。", "请改写为按 id 覆盖。"],
	"stale-rule": ["此工作区已不存在，其规则不再生效。", "请移动或清除该规则。"],
	"translation-off": ["翻译功能未开启。", "请在设置中开启。"],
	"no-model": ["无法请求 Harness 的模型：{reason}。", "请启动一个模型可用的 Harness。"],
	"foreign-request": ["来自其他 {header} 的请求会被拒绝。", "请使用命令输出的地址。"],
	unauthorized: ["没有提供有效的令牌。", "请用 `dsh-loadout token` 获取。"],
	"not-json": ["请求体必须是 JSON。", "请发送 Content-Type: application/json。"],
	"bad-request": ["请求无效：{reason}。", "请修正后重新发送。"],
	internal: ["发生了意外错误：{reason}。", "详情见后台进程的日志。"],
	"port-taken": ["无法使用端口 {port}：{reason}。", "请换一个端口，或不指定端口。"],
	"daemon-down": ["后台进程没有响应：{reason}。", "请运行 `dsh-loadout serve` 查看原因。"],
	"no-harness": ["找不到 {version} 版本的 Harness。", "请将 `dsh` 加入 PATH，或安装 `harness` 附加依赖。"],
	"unsupported-harness": ["桥接插件无法在 dsh {version} 中加载，其会话不会获得扩展、范围或钩子。", "请使用 dsh {supported}。安装 `harness` 附加依赖后，`dsh-loadout up` 会启动它。"],
	"needs-approval": ["此操作需要你的确认，但当前没有终端。", "请加上 --yes。"]
};
/** Fills a template's slots. Where the template ends the sentence, a fact's own full stop is dropped. */
var filled = (template, fact) => template.replace(/\{(\w+)\}/g, (_, name) => fact(name) ?? "").replace("。。", "。");
function translatePhrase({ code, facts }, lookUp) {
	const template = lookUp(code);
	return template && filled(template, (name) => facts[name]);
}
/** Translates a problem. What a library, a server or the system said has no code, and stays as it was said. */
function translateProblem(problem, lookUp) {
	const { code, facts, phrases, cause, message, hint } = problem;
	function fact(name) {
		if (cause && name === "reason") return translateProblem(cause, lookUp).message;
		const phrase = phrases?.[name];
		return (phrase && translatePhrase(phrase, lookUp)) ?? facts[name];
	}
	const wording = WORDING[code];
	return wording ? {
		message: filled(wording[0], fact),
		hint: filled(wording[1], fact)
	} : {
		message,
		hint
	};
}
// frontend/bridge/host/words.ts
/** Words what the bridge itself tells the user, and the daemon's problems, in both languages. */
/** Has a message that is fit for the model, and the same in `words` for the user. */
var WordedError = class extends Error {
	words;
	constructor(words) {
		super(words.en);
		this.words = words;
	}
};
/** Wraps a third party's text, which is not translated. */
var verbatim = (text) => ({
	en: text,
	zh: text
});
var joined = (parts, separator = "\n") => ({
	en: parts.flatMap(({ en }) => en || []).join(separator),
	zh: parts.flatMap(({ zh }) => zh || []).join(separator)
});
var wordsOfError = (error) => error instanceof WordedError ? error.words : verbatim(reasonOf(error));
/** Returns a problem's sentence and its next step. */
function wordsOfProblem(problem) {
	const chinese = translateProblem(problem, (code) => PHRASES[code]);
	const ended = (text, stop) => /[.!?。！？]$/.test(text) ? text : text + stop;
	return {
		en: `${ended(problem.message, ".")} ${problem.hint}`,
		zh: ended(chinese.message, "。") + chinese.hint
	};
}
var locatedProblem = (problem) => joined([verbatim(problem.location), wordsOfProblem(problem)], ": ");
var DAEMON = {
	down: {
		en: "dsh-loadout is not running. Start it with `dsh-loadout serve`.",
		zh: "dsh-loadout 未在运行。请用 `dsh-loadout serve` 启动。"
	},
	stalled: {
		en: "dsh-loadout is not answering, so nothing was sent to it. If this lasts, end its process.",
		zh: "dsh-loadout 没有响应，因此未向它发送请求。如果持续如此，请结束它的进程。"
	},
	endedMeanwhile: {
		en: "dsh-loadout ended before it answered. The call may have run: check before you repeat it.",
		zh: "dsh-loadout 在答复之前已退出。该调用可能已经执行，请先检查再重试。"
	},
	stalledMeanwhile: {
		en: "dsh-loadout did not answer in time. The call may have run: check before you repeat it.",
		zh: "dsh-loadout 未能按时答复。该调用可能已经执行，请先检查再重试。"
	},
	gaveNoVerdict: {
		en: "dsh-loadout ended or stopped answering before the hooks had decided.",
		zh: "钩子尚未作出决定，dsh-loadout 就已退出或停止响应。"
	},
	tooLarge: (mebibytes) => ({
		en: `It is past the limit of ${mebibytes} MiB a message, so it was not passed on.`,
		zh: `它超出了每条消息 ${mebibytes} MiB 的上限，因此未被转发。`
	})
};
var TITLES = {
	unplanned: {
		en: "dsh-loadout could not be reached, so this session gets none of the skills and servers that its scope or preset governs",
		zh: "无法连接 dsh-loadout，因此本会话得不到其范围或预设所管辖的技能和服务器"
	},
	promptBlocked: {
		en: "A hook blocked your message",
		zh: "钩子拦截了你的消息"
	},
	noReason: (hook) => ({
		en: `${hook} gave no reason.`,
		zh: `${hook} 未给出原因。`
	}),
	promptUnchecked: {
		en: "Your message was not sent: a guard could not check it",
		zh: "你的消息未发送：守卫钩子无法检查它"
	},
	promptQuestion: {
		en: "A guard could not check your message. Send it anyway?",
		zh: "守卫钩子无法检查你的消息。仍要发送吗？"
	},
	callQuestion: {
		en: "A guard could not check this call.",
		zh: "守卫钩子无法检查此调用。"
	},
	hookQuestion: {
		en: "A hook asks you first.",
		zh: "钩子请求先征得你的同意。"
	},
	notRun: (event) => ({
		en: `A ${event} hook could not be run`,
		zh: `无法运行 ${event} 钩子`
	}),
	failed: (hook) => ({
		en: `The hook ${hook} failed, and decided nothing`,
		zh: `钩子 ${hook} 运行失败，未作出任何决定`
	}),
	remark: ({ hook, kind }) => kind === "message" ? {
		en: `The hook ${hook} says`,
		zh: `钩子 ${hook} 提示`
	} : {
		en: `The hook ${hook} ended the turn`,
		zh: `钩子 ${hook} 结束了本轮对话`
	}
};
// frontend/bridge/host/daemon.ts
/** A session waits at most this long for a daemon that is starting, restarting or hung. */
var DEFAULT_TIMEOUT_MS = 5e3;
/** A harness's first request waits at most this long for servers whose tools have never been listed. */
var FIRST_LISTING_MS = 15e3;
/** A listener that is stuck holds up the others, and later plans, at most this long. */
var APPLYING_MS = 3e4;
/** Applies to questions that the daemon already bounds by a server's timeouts. */
var LONG_TIMEOUT_MS = 6e5;
var TOO_LARGE = DAEMON.tooLarge(MESSAGE_BYTES / 2 ** 20);
/** Says that a question was sent and got no answer, so what it asked for may have been done. */
var CutShort = class extends WordedError {};
var Daemon = class {
	hello;
	plan;
	/** Carries out a call that the daemon asks us to make. */
	onRunTool = async () => null;
	/** Carries out the daemon's request to the default model. */
	onComplete = async () => ({ error: "it has none" });
	/** Tells the daemon how to confine a hook or a server. */
	onSandbox = async () => ({ error: "the harness is still starting" });
	/** Takes news of a hook that its session did not wait for. */
	onLateOutcome = () => {};
	hasConnected = false;
	heartbeat = new Heartbeat(() => this.send({ type: "heartbeat" }));
	current;
	connection;
	listeners = /* @__PURE__ */ new Set();
	awaitedAnswers = /* @__PURE__ */ new Map();
	runningRequests = /* @__PURE__ */ new Map();
	lastCall = 0;
	/** Resolves with the first plan of a connection, or when it is clear that none is coming. */
	planArrival = Promise.withResolvers();
	/** Listeners hear of changes one at a time, in order. */
	applying = Promise.resolve();
	startup;
	firstPlan;
	constructor(home, startCommand, hello) {
		this.hello = hello;
		this.plan = new PlanTables(home.hiddenSkills());
		this.connection = new Connection(home, startCommand, this);
	}
	start() {
		safely("reach the daemon", () => this.connection.run());
		return () => this.connection.end();
	}
	get isConnected() {
		return this.current !== void 0;
	}
	/** Waits for a daemon that is starting. All callers share one wait, so a harness is held up only once. */
	waitForStartup() {
		this.startup ??= this.waitForAddress();
		return this.startup;
	}
	/** Holds up a harness's first request until there is a plan. Later requests go by the last plan, and do not wait. */
	waitForFirstPlan() {
		this.firstPlan ??= this.waitForStartup().then(async () => {
			const listed = Promise.withResolvers();
			const isPending = () => this.current && [...this.plan.servers.values()].some((server) => server.pending);
			const stop = this.follow(() => isPending() || listed.resolve());
			await withTimeout(FIRST_LISTING_MS, listed.promise.then(() => this.applying));
			stop();
		});
		return this.firstPlan;
	}
	/** Returns where the daemon listens, after waiting for one that is on its way. A stalled one has no address. */
	async waitForAddress() {
		const arrival = this.planArrival;
		if (!this.connection.isAutostartOff) {
			await withTimeout(DEFAULT_TIMEOUT_MS, arrival.promise);
			arrival.resolve();
		}
		return this.heartbeat.isStalled ? void 0 : this.current?.url;
	}
	/** Tells `listener` which tables changed, at first all of them. A new connection also changes "connection". */
	follow(listener) {
		this.listeners.add(listener);
		this.notify([listener], new Set(TABLES));
		return () => this.listeners.delete(listener);
	}
	/** Asks the daemon a question. A rejection's message is a sentence that is fit for the user and the model. */
	async ask(question, timeoutMs = DEFAULT_TIMEOUT_MS, signal) {
		if (!this.current && !await this.waitForAddress()) throw new WordedError(DAEMON.down);
		if (this.heartbeat.isStalled) throw new WordedError(DAEMON.stalled);
		signal?.throwIfAborted();
		const call = ++this.lastCall;
		if (!this.trySend({
			...question,
			call
		})) throw new WordedError(TOO_LARGE);
		const answer = new Promise((resolve) => this.awaitedAnswers.set(call, resolve));
		const abandon = () => this.awaitedAnswers.get(call)?.(void 0);
		const stopWatching = this.heartbeat.watch(abandon);
		signal?.addEventListener("abort", abandon);
		const reply = await withTimeout(timeoutMs, answer);
		signal?.removeEventListener("abort", abandon);
		stopWatching();
		this.awaitedAnswers.delete(call);
		if (!reply) this.send({
			type: "cancel",
			call
		});
		signal?.throwIfAborted();
		if (!reply || reply === "ended") throw new CutShort(reply ? DAEMON.endedMeanwhile : DAEMON.stalledMeanwhile);
		if (reply.problem) throw new WordedError(locatedProblem(reply.problem));
		return reply.value;
	}
	send(message) {
		if (!this.trySend(message)) warn(`could not send a report of type ${message.type}: ${TOO_LARGE.en}`);
	}
	opened(socket, url) {
		this.current = {
			socket,
			url
		};
		this.hasConnected = true;
		this.expectNewPlan();
		this.send(this.hello);
	}
	received(data) {
		this.heartbeat.reset();
		safely("use a message from the daemon", async () => {
			const message = JSON.parse(String(data));
			if (message.type === "plan") {
				const changed = this.plan.apply(message);
				if (message.snapshot) changed.add("connection");
				this.notify([...this.listeners], changed);
				this.planArrival.resolve();
				await this.applying;
				this.send({
					type: "applied",
					revision: message.revision
				});
			} else if (message.type === "answer") this.awaitedAnswers.get(message.call)?.(message);
			else if (message.type === "run-tool" || message.type === "complete" || message.type === "sandbox") await this.answer(message);
			else if (message.type === "late-outcome") this.onLateOutcome(message);
			else if (message.type === "cancel") this.runningRequests.get(message.call)?.abort();
			else if (message.type === "bye" && message.reason === "protocol") {
				warn("the daemon is of another release. Restart the harness to use it.");
				this.connection.markIncompatible();
				this.planArrival.resolve();
			} else if (message.type === "bye") this.connection.isAutostartOff = true;
		});
	}
	closed() {
		if (!this.current) return;
		this.current = void 0;
		this.heartbeat.reset();
		this.expectNewPlan();
		for (const answer of this.awaitedAnswers.values()) answer("ended");
		for (const request of this.runningRequests.values()) request.abort();
		this.runningRequests.clear();
	}
	unavailable() {
		this.planArrival.resolve();
	}
	/** Returns false for a message that is too large. The daemon would close the socket, and fail every call on it. */
	trySend(message) {
		const text = JSON.stringify(message);
		if (Buffer.byteLength(text) > 33554432) return false;
		this.current?.socket.send(text);
		return true;
	}
	/** Answers a request of the daemon's, also when carrying it out fails. */
	async answer(request) {
		const { call, type } = request;
		const [asker, controller] = [this.current, new AbortController()];
		const failure = (text) => type === "run-tool" ? {
			isError: true,
			content: [{
				type: "text",
				text
			}]
		} : { error: text };
		this.runningRequests.set(call, controller);
		const value = await this.carryOut(request, controller.signal).catch((error) => failure(reasonOf(error)));
		if (asker !== this.current) return;
		this.runningRequests.delete(call);
		if (!this.trySend({
			type: "answer",
			call,
			value,
			problem: null
		})) this.send({
			type: "answer",
			call,
			value: failure(`The call ran, and gave a result. ${TOO_LARGE.en}`),
			problem: null
		});
	}
	carryOut(request, signal) {
		if (request.type === "sandbox") return this.onSandbox(request, signal);
		return request.type === "complete" ? this.onComplete(request, signal) : this.onRunTool(request, signal);
	}
	notify(listeners, changed) {
		for (const listener of listeners) this.applying = this.applying.then(() => this.listeners.has(listener) && withTimeout(APPLYING_MS, Promise.resolve(listener(changed)))).catch((error) => warn(`could not apply the plan: ${reasonOf(error)}`));
	}
	/** Starts the wait for a new plan. Whoever is already waiting goes on waiting, for that plan. */
	expectNewPlan() {
		const waiting = this.planArrival;
		this.planArrival = Promise.withResolvers();
		waiting.resolve(this.planArrival.promise);
	}
};
// frontend/bridge/host/sessionFields.ts
/** Returns the fields that every question has: the session's id, and the folder in which it works now. */
function sessionFields(session) {
	return {
		session: session?.id ?? null,
		cwd: session?.currentCwd() ?? null
	};
}
// frontend/bridge/host/suiteReferences.ts
var remembered = /* @__PURE__ */ new WeakMap();
function rememberReferences(session, references) {
	remembered.set(session, [...references, ...remembered.get(session) ?? []]);
}
function forgetReferences(session) {
	remembered.delete(session);
}
/** Returns the other name that a bare one stands for, according to the latest text that mentions it. */
function meaningOf(session, isPersona, name) {
	const latest = remembered.get(session)?.find((each) => each.isPersona === isPersona && each.written === name);
	return latest?.meant === name ? void 0 : latest?.meant;
}
// frontend/bridge/host/rendering.ts
var INLINE_TIMEOUT_MS = 3e4;
async function render(host, daemon, { id, input, session, cwd, timeoutMs, isFromModel }) {
	const caller = session ? sessionFields(session) : {
		session: null,
		cwd: cwd ?? null
	};
	const rendered = await daemon.ask({
		type: "render",
		id,
		input,
		isFromModel,
		...caller
	}, timeoutMs);
	let { text } = rendered;
	for (const { mark, script, environment } of rendered.commands) {
		const inline = {
			script,
			environment,
			cwd: caller.cwd ?? void 0,
			timeoutMs: INLINE_TIMEOUT_MS
		};
		const result = session && await host.shell.run(session, inline);
		if (!result) throw new Error("Its inline commands need a session that has a shell.");
		const { exitCode, timedOut, stdout, stderr } = result;
		if (exitCode !== 0) {
			const ending = timedOut ? `took more than ${INLINE_TIMEOUT_MS / 1e3} s` : `exited with ${exitCode}`;
			throw new Error(`An inline command ${ending}: ${stderr.trim().slice(-2e3)}`);
		}
		text = text.replace(mark, () => stdout.trimEnd());
	}
	if (session) rememberReferences(session, rendered.references ?? []);
	return text;
}
// frontend/bridge/host/documentNames.ts
/** Loads what the harness has no name for: `plugin:name`, a skill with arguments, and a command through the skill tool. */
var TYPED_QUALIFIED = /^\s*\/([\w.-]+(?::[\w.-]+)+)(\s.*)?$/s;
var CALLED = /^\s*\/?(\S+)(.*)$/s;
/** Returns a function that expands a message which starts with a qualified name. */
function resolveDocumentNames(host, daemon, sessions) {
	async function load(session, name, input, isTyped) {
		const found = await daemon.ask({
			type: "resolve-name",
			name,
			isTyped,
			...sessionFields(session)
		});
		if (!found) return void 0;
		return {
			...found,
			content: await render(host, daemon, {
				id: found.id,
				input,
				session,
				isFromModel: !isTyped
			})
		};
	}
	function hasCommand(session, name) {
		return [...sessions.viewOf(session).project.commands.values(), ...daemon.plan.commands.values()].some((command) => command.name === name);
	}
	host.skillCalls.answerCalls(async (session, call, asUsual) => {
		const [, name, rest = ""] = typeof call.name === "string" && call.name.match(CALLED) || [];
		if (!name) return void 0;
		const input = `${rest} ${typeof call.args === "string" ? call.args : ""}`.trim();
		if (name === call.name && !name.includes(":") && !input && (await asUsual() || !hasCommand(session, name))) return void 0;
		return load(session, name, input, false);
	});
	host.skillCalls.redirectCalls((session, tool, input) => {
		const field = tool === "skill" ? "name" : tool === "persona" ? "persona" : void 0;
		const called = field && input[field];
		const [, name, rest = ""] = typeof called === "string" && called.match(CALLED) || [];
		const meant = name && meaningOf(session, field === "persona", name);
		return field && meant ? {
			...input,
			[field]: meant + rest
		} : void 0;
	});
	host.sessionEvents.onTurnEnd(forgetReferences);
	return async (session, text) => {
		const [, name, input = ""] = text.match(TYPED_QUALIFIED) ?? [];
		if (!name) return void 0;
		const loaded = await load(session, name, input, true);
		return loaded?.isSkill ? `${text}\n\n${skillBlock(loaded)}` : loaded?.content;
	};
}
// frontend/bridge/host/registrations.ts
function isSame(a, b) {
	if (Array.isArray(a) && Array.isArray(b)) return a.length === b.length && a.every((item, at) => isSame(item, b[at]));
	return a === b || JSON.stringify(a) === JSON.stringify(b);
}
var Registry = class {
	active = /* @__PURE__ */ new Map();
	has(key) {
		return this.active.has(key);
	}
	/** Returns whether anything changed. A registration that fails or declines is tried again next time. */
	update(wanted) {
		let hasChanged = false;
		for (const [key, { inputs, dispose }] of this.active) {
			const next = wanted.get(key);
			if (next && isSame(next.inputs, inputs)) continue;
			this.active.delete(key);
			safely(`withdraw ${key}`, dispose);
			hasChanged = true;
		}
		for (const [key, { inputs, register }] of wanted) {
			if (this.active.has(key)) continue;
			safely(`register ${key}`, () => {
				const dispose = register();
				if (dispose) this.active.set(key, {
					inputs,
					dispose
				});
				hasChanged ||= dispose !== void 0;
			});
		}
		return hasChanged;
	}
};
/** Keeps a registry for each session, and empties them on unload. Their entries would otherwise outlive the bridge. */
var SessionRegistries = class {
	registries = /* @__PURE__ */ new Map();
	constructor(host) {
		host.sessionEvents.onEnd((session) => this.registries.delete(session));
		host.onUnload(() => {
			for (const registry of this.registries.values()) registry.update(/* @__PURE__ */ new Map());
		});
	}
	of(session) {
		const registry = this.registries.get(session) ?? new Registry();
		this.registries.set(session, registry);
		return registry;
	}
};
// frontend/bridge/host/commands.ts
var MCP_COMMAND = "mcp";
var TYPED_COMMAND = /^\s*\/([a-z][a-z0-9_-]*)(\s.*)?$/s;
/** Returns a test for whether a shared command is one of ours. */
function provideCommands(host, daemon, sessions) {
	const shared = new Registry();
	const perSession = new SessionRegistries(host);
	let isActive = false;
	let isUnloaded = false;
	const planned = () => [...daemon.plan.commands.values(), ...daemon.plan.prompts.values()];
	function expand(command, session, input) {
		const timeoutMs = command.table === "prompts" ? LONG_TIMEOUT_MS : void 0;
		return render(host, daemon, {
			id: command.id,
			input,
			session,
			timeoutMs
		});
	}
	const addMcpCommand = () => host.commands.add(void 0, {
		name: MCP_COMMAND,
		description: "Show, check, call and switch MCP servers",
		hint: "[server] [tools | health | probe | call <tool> [json] | enable | disable]",
		run: (session, input) => daemon.ask({
			type: "slash",
			input,
			...sessionFields(session)
		}, LONG_TIMEOUT_MS)
	});
	const addCommand = (onlyFor, command) => host.commands.add(onlyFor, {
		name: command.name,
		description: command.description,
		hint: command.hint,
		run: async (session, input) => void host.commands.submit(session, await expand(command, session, input))
	});
	function update() {
		if (!isActive) return;
		const taken = new Set(host.commands.sharedNames());
		const isFree = (name) => shared.has(name) || !taken.has(name);
		const registrations = (session, commands) => new Map(commands.filter(({ name }) => isFree(name)).map((command) => [command.name, {
			inputs: command,
			register: () => addCommand(session, command)
		}]));
		const userSessions = sessions.live().filter((session) => !session.isSubagent);
		const views = userSessions.map((session) => sessions.viewOf(session));
		const { forAll = [], forSome = [] } = Object.groupBy(planned(), (command) => views.every((view) => admits(view, command)) ? "forAll" : "forSome");
		const wanted = registrations(void 0, forAll);
		if (isFree(MCP_COMMAND)) wanted.set(MCP_COMMAND, {
			inputs: "",
			register: addMcpCommand
		});
		shared.update(wanted);
		for (const session of userSessions) {
			const view = sessions.viewOf(session);
			const commands = [...forSome.filter((command) => admits(view, command)), ...projectCommands(view)];
			perSession.of(session).update(registrations(session, commands));
		}
	}
	host.whileLoaded(() => daemon.follow((changed) => (changed.has("commands") || changed.has("prompts")) && update()));
	host.whileLoaded(() => sessions.onViewChange(update));
	host.onUnload(() => {
		isUnloaded = true;
	});
	safely("register commands", async () => {
		await host.commands.otherPluginsLoaded();
		isActive = !isUnloaded;
		update();
	});
	const expandQualified = resolveDocumentNames(host, daemon, sessions);
	host.commands.expandTyped(async (session, text) => {
		const [, name, input = ""] = text.match(TYPED_COMMAND) ?? [];
		if (session.isSubagent) return void 0;
		if (!name) return expandQualified(session, text);
		const view = sessions.viewOf(session);
		const command = [...projectCommands(view), ...planned().filter((command) => admits(view, command))].find((each) => each.name === name);
		return command && expand(command, session, input);
	});
	return (name) => shared.has(name);
}
function admits(view, command) {
	return command.table === "prompts" ? view.getsSharedServer(command.mount) : view.admitsCommand(command.name);
}
function projectCommands(view) {
	const { commands, prompts } = view.project;
	return [...[...commands.values()].filter(({ name }) => view.admitsCommand(name)), ...prompts.values()];
}
// frontend/bridge/host/completion.ts
var MAX_TOKENS = 8192;
function answerCompletions(host, daemon) {
	daemon.onComplete = async ({ system, text }, signal) => {
		try {
			return { text: await host.defaultModel.complete(system, text, MAX_TOKENS, signal) };
		} catch (error) {
			return { error: reasonOf(error) };
		}
	};
}
// frontend/bridge/host/handover.ts
var FIRST_MOUNT_MS = 3e4;
function handOverServers(host, daemon) {
	const handovers = /* @__PURE__ */ new Map();
	/** A name can be mounted again only when its last holder is gone. */
	let unmounting = Promise.resolve();
	let notify = () => {};
	let isFirstRequest = true;
	const planned = () => [...daemon.plan.servers.values()].filter((server) => server.handover);
	async function mount({ id, mount: name }) {
		try {
			await unmounting;
			const mounted = await host.mcpClient.mount(await daemon.ask({
				type: "handover",
				id,
				session: null,
				cwd: null
			}));
			const handover = handovers.get(name);
			if (handover) handover.isMounted = true;
			notify();
			return mounted;
		} catch (error) {
			warn(`could not hand ${name} to the harness's client: ${reasonOf(error)}`);
			return;
		}
	}
	host.whileLoaded(() => daemon.follow(() => {
		for (const [name, { fingerprint, mounting }] of handovers) {
			if (planned().some((server) => server.mount === name && server.handover === fingerprint)) continue;
			handovers.delete(name);
			const gone = mounting.then((mounted) => mounted?.unmount()).catch((error) => warn(reasonOf(error)));
			unmounting = Promise.all([unmounting, gone]).then(() => notify());
		}
		for (const server of planned()) {
			if (handovers.has(server.mount)) continue;
			handovers.set(server.mount, {
				fingerprint: server.handover ?? "",
				mounting: mount(server),
				isMounted: false
			});
		}
	}));
	host.tools.refuseCalls(({ name }) => {
		const isExcluded = ({ mount: server, denied, allowed }) => denied.includes(name) || allowed !== null && name.startsWith(`mcp__${server}__`) && !allowed.includes(name);
		return planned().some(isExcluded) ? `The tool ${name} is switched off.` : void 0;
	});
	return {
		mountedNames: () => [...handovers].filter(([, { isMounted }]) => isMounted).map(([name]) => name),
		async waitForFirstMounts() {
			const waiting = isFirstRequest ? [...handovers.values()].filter(({ isMounted }) => !isMounted) : [];
			isFirstRequest = false;
			await withTimeout(FIRST_MOUNT_MS, Promise.all(waiting.map(({ mounting }) => mounting)));
			return waiting.length > 0;
		},
		onChange(listener) {
			notify = listener;
		}
	};
}
// frontend/bridge/host/home.ts
/** Reads and writes the few of the daemon's files that a bridge needs. */
var Home = class {
	dsh;
	root;
	constructor(dsh) {
		this.dsh = dsh;
		this.root = join(dsh, "loadout");
	}
	create() {
		mkdirSync(join(this.root, "clients"), {
			recursive: true,
			mode: 448
		});
	}
	/** Returns the daemon that says it is running. Only a spent token shows that it is the one listening. */
	daemon() {
		const { url, pid, version } = this.readJson("daemon.json") ?? {};
		return typeof url === "string" && /^http:\/\/127\.0\.0\.1:\d+$/.test(url) && typeof pid === "number" && typeof version === "string" ? {
			url,
			pid,
			version
		} : void 0;
	}
	/** Says whether the daemon with this process id was the last to be stopped on purpose. */
	wasStopped(pid) {
		return this.readJson("stopped.json") === pid;
	}
	/** Returns the harness's native skills that were switched off when the daemon last ran. */
	hiddenSkills() {
		const names = this.readJson("hidden.json");
		return Array.isArray(names) ? names.filter((name) => typeof name === "string") : [];
	}
	/** Returns what guards checked in a folder when the daemon last ran: everyone's, and its own project's. */
	guardsAt(cwd) {
		const file = this.readJson("guarded.json");
		return [file, ...projectFoldersOf(cwd).map((folder) => file?.projects?.[folder])].filter((guards) => Array.isArray(guards?.names));
	}
	/** Says whether any of these sessions had a scope or a preset, or a scope file may apply in `cwd`. */
	mayBeNarrowed(sessions, cwd) {
		const hasScope = (folder) => existsSync(join(folder, ".dsh-scope.json"));
		const wasNarrowed = (id) => existsSync(join(this.root, "narrowed", hashOf(id)));
		return sessions.some(wasNarrowed) || projectFoldersOf(cwd).some(hasScope);
	}
	/** Returns the most specific of the rules that were in force when the daemon last ran. */
	workspaceDefaults(cwd) {
		const rules = this.readJson("rules.json");
		return ancestorsOf(realpathSync(cwd)).map((folder) => rules?.[folder]).find(Boolean);
	}
	issueToken(seconds, limits) {
		const token = randomBytes(32).toString("hex");
		const record = {
			expires: Date.now() / 1e3 + seconds,
			...limits
		};
		this.create();
		writeFileSync(this.tokenFile(token), JSON.stringify(record), { mode: 384 });
		return token;
	}
	isTokenSpent(token) {
		return !existsSync(this.tokenFile(token));
	}
	revokeToken(token) {
		rmSync(this.tokenFile(token), { force: true });
	}
	tokenFile(token) {
		return join(this.root, "clients", hashOf(token));
	}
	readJson(name) {
		try {
			return JSON.parse(readFileSync(join(this.root, name), "utf8"));
		} catch {
			return;
		}
	}
};
var hashOf = (text) => createHash("sha256").update(text).digest("hex");
var ancestorsOf = (folder) => [folder, ...dirname(folder) === folder ? [] : ancestorsOf(dirname(folder))];
/** Lists the folders whose guards and scope may apply in `cwd`: those around it, and around its twin in a main checkout. */
function projectFoldersOf(cwd) {
	const folders = [];
	try {
		const real = realpathSync(cwd);
		for (const folder of ancestorsOf(real)) {
			folders.push(folder);
			const link = statSync(join(folder, ".git"), { throwIfNoEntry: false })?.isFile() && readFileSync(join(folder, ".git"), "utf8").match(/^gitdir: (.+)/)?.[1];
			const main = link && ancestorsOf(resolve(folder, link)).find((each) => basename(each) === ".git");
			if (main) folders.push(...ancestorsOf(join(realpathSync(dirname(main)), relative(folder, real))));
		}
		return folders;
	} catch {
		return [...folders, ...ancestorsOf(cwd)];
	}
}
// frontend/bridge/host/hookNotices.ts
var HookNotices = class {
	host;
	board;
	constructor(host, board) {
		this.host = host;
		this.board = board;
	}
	beginTurn(session) {
		if (!session.isSubagent) this.board.beginTurn(session.id);
	}
	/** Leaves out why a prompt was blocked, which goes with the prompt. */
	tellOutcome(sessionId, { failures, remarks }) {
		for (const problem of failures) {
			const key = `${problem.code} ${problem.location}`;
			const [title, detail] = [TITLES.failed(problem.location), wordsOfProblem(problem)];
			this.board.post(this.rootOf(sessionId), "session", {
				key,
				severity: "error",
				title,
				detail
			});
		}
		for (const remark of remarks.filter(({ kind }) => kind !== "block")) {
			const severity = remark.kind === "message" ? "info" : "warning";
			const [title, detail] = [TITLES.remark(remark), verbatim(remark.text)];
			this.board.post(this.rootOf(sessionId), "turn", {
				key: JSON.stringify(remark),
				severity,
				title,
				detail
			});
		}
	}
	tellNotRun(session, event, detail) {
		const title = TITLES.notRun(event);
		this.board.post(this.rootOf(session.id), "turn", {
			key: title.en,
			severity: "error",
			title,
			detail
		});
	}
	giveBack(session, prompt, title, detail) {
		this.board.post(session.id, "turn", {
			key: `prompt ${prompt}`,
			severity: "warning",
			title,
			detail,
			prompt
		});
	}
	/** Returns the session in whose conversation the user follows this one. */
	rootOf(id) {
		const session = this.host.sessionEvents.alreadyOpen().find((each) => each.id === id);
		return session?.isSubagent && session.parentId ? this.rootOf(session.parentId) : id;
	}
};
// frontend/bridge/host/hooks.ts
/** The daemon bounds each hook by that hook's timeout, and the heartbeat ends our wait for a daemon that stalls. */
var WHILE_DAEMON_LIVES_MS = Number.POSITIVE_INFINITY;
var MAX_CONTINUATIONS = 8;
/** A hook gets this much of a tool's result. Twice over and with every character escaped, it fits in a message. */
var RESULT_CHARACTERS = 2097152;
var NOTHING = {
	decision: "none",
	reason: "",
	context: "",
	halts: false,
	output: null,
	message: "",
	stopReason: "",
	remarks: [],
	failures: [],
	unasked: []
};
function runHooks(host, daemon, sessions, board) {
	const notices = new HookNotices(host, board);
	const turns = /* @__PURE__ */ new WeakMap();
	/** Holds the context from each call's PreToolUse hooks until there is a result to show it beside. */
	const pendingContexts = /* @__PURE__ */ new WeakMap();
	daemon.onLateOutcome = ({ session, outcome }) => notices.tellOutcome(session, outcome);
	function turnOf(session) {
		const turn = turns.get(session) ?? {
			continuations: 0,
			isHalted: false
		};
		turns.set(session, turn);
		return turn;
	}
	/** Has the daemon run an event's hooks, and never rejects. What they could not check is left to the user. */
	async function outcomeOf(session, event, fields, signal) {
		if (!session || !sessions.viewOf(session).hasHook(event, String(fields.tool_name))) return NOTHING;
		let outcome;
		try {
			const question = {
				type: "happened",
				event,
				fields,
				...sessionFields(session)
			};
			outcome = await daemon.ask(question, WHILE_DAEMON_LIVES_MS, signal);
			if (outcome.unasked.length > 0) outcome.whyUnasked = joined(outcome.unasked.map(locatedProblem));
			turnOf(session).isHalted ||= outcome.halts;
			notices.tellOutcome(session.id, outcome);
		} catch (error) {
			const whyUnasked = error instanceof CutShort ? DAEMON.gaveNoVerdict : wordsOfError(error);
			outcome = {
				...NOTHING,
				decision: "ask",
				whyUnasked
			};
		}
		if (outcome.whyUnasked && event !== "UserPromptSubmit" && !signal?.aborted) notices.tellNotRun(session, event, outcome.whyUnasked);
		return outcome;
	}
	const callFields = ({ name, input, id }) => ({
		tool_name: name,
		tool_input: input,
		tool_use_id: id
	});
	const subagentFields = (session) => ({
		agent_id: session.id,
		agent_type: sessions.viewOf(session).role?.name ?? "general-purpose"
	});
	const questionOf = ({ reason, whyUnasked }, unchecked) => whyUnasked ? joined([
		unchecked,
		whyUnasked,
		verbatim(reason)
	], " ") : reason ? verbatim(reason) : TITLES.hookQuestion;
	host.sessionEvents.onOpen((session, source) => {
		turnOf(session).startSource = source;
	});
	/** Start hooks wait for the first step: most blank sessions are never used, and their scope may still change. */
	async function runStartHooks(session, signal) {
		const turn = turnOf(session);
		const source = turn.startSource;
		turn.startSource = void 0;
		if (!source) return;
		const { context } = await (session.isSubagent ? outcomeOf(session, "SubagentStart", subagentFields(session), signal) : outcomeOf(session, "SessionStart", { source }, signal));
		turn.startContext = context;
	}
	/** Returns the hooks' context for a prompt, or why it must not be sent. */
	async function checkPrompt(session, prompt, signal) {
		const outcome = await outcomeOf(session, "UserPromptSubmit", { prompt }, signal);
		if (outcome.decision === "block" || outcome.halts) {
			const words = outcome.remarks.filter(({ kind }) => kind === "block").map(({ hook, text }) => text.trim() ? verbatim(`${text.trim()}\n${hook}`) : TITLES.noReason(hook));
			return [TITLES.promptBlocked, joined(words)];
		}
		if (outcome.decision === "none") return outcome.context;
		const question = questionOf(outcome, TITLES.promptQuestion);
		if (await host.turns.askUser(session, "UserPromptSubmit", question, signal)) return outcome.context;
		return outcome.whyUnasked ? [TITLES.promptUnchecked, outcome.whyUnasked] : [TITLES.promptBlocked, question];
	}
	host.turns.checkSteps(async (session, prompts, signal) => {
		const turn = turnOf(session);
		if (prompts.length > 0) {
			Object.assign(turn, {
				continuations: 0,
				isHalted: false
			});
			notices.beginTurn(session);
		}
		await runStartHooks(session, signal);
		const usersPrompts = session.isSubagent ? [] : prompts;
		const contexts = [turn.startContext];
		let refusal = turn.isHalted ? [TITLES.promptBlocked, verbatim("")] : void 0;
		for (const prompt of usersPrompts) {
			const checked = refusal ?? await checkPrompt(session, prompt, signal);
			if (typeof checked === "string") contexts.push(checked);
			else refusal = checked;
		}
		turn.isHalted = false;
		if (refusal) {
			for (const prompt of usersPrompts) notices.giveBack(session, prompt, ...refusal);
			return "reject";
		}
		turn.startContext = void 0;
		return { contexts: contexts.flatMap((context) => context || []) };
	});
	host.toolEvents.checkCalls(async (call) => {
		const outcome = await outcomeOf(call.session, "PreToolUse", callFields(call), call.signal);
		const { decision, reason, context, halts } = outcome;
		if (context) pendingContexts.set(call, context);
		if (decision === "block" || halts) return {
			kind: "deny",
			reason: reason || "A hook blocked this call."
		};
		if (decision !== "ask") return void 0;
		const ifUnasked = `${outcome.whyUnasked ? TITLES.callQuestion.en : "A hook wants the user to approve this call."} Nobody can be asked in this session, so it was refused. ${reason}`.trim();
		return {
			kind: "ask",
			question: questionOf(outcome, TITLES.callQuestion),
			ifUnasked
		};
	});
	function outcomeOfResult(call, result) {
		const text = result.text.slice(0, RESULT_CHARACTERS);
		const fields = result.isError ? { error: text } : { tool_response: {
			stdout: text,
			content: text
		} };
		const event = result.isError ? "PostToolUseFailure" : "PostToolUse";
		return outcomeOf(call.session, event, {
			...callFields(call),
			...fields
		}, call.signal);
	}
	host.toolEvents.reviewResults(async (call, result) => {
		const { decision, reason, context, output } = result ? await outcomeOfResult(call, result) : NOTHING;
		return {
			beside: [
				pendingContexts.get(call),
				decision === "block" && reason,
				context
			].flatMap((text) => text || []),
			replacement: output ?? void 0
		};
	});
	host.turns.checkStops(async (session, signal) => {
		const turn = turnOf(session);
		const fields = {
			stop_hook_active: turn.continuations > 0,
			...session.isSubagent && subagentFields(session)
		};
		const { decision, reason, halts } = await outcomeOf(session, session.isSubagent ? "SubagentStop" : "Stop", fields, signal);
		turn.isHalted = false;
		return decision === "block" && !halts && turn.continuations++ < MAX_CONTINUATIONS ? reason || "A hook asks you to go on." : void 0;
	});
	host.sessionEvents.onCompaction((session) => void outcomeOf(session, "PreCompact", { trigger: "auto" }));
}
// frontend/bridge/host/login.ts
/**
* Gives a browser a token of ours at the moment it logs in to the harness.
*
* The harness's cookie is not enough for us: it is signed with a key that lies in `$DSH_HOME`, where a sandboxed
* model can read it. The address that `dsh web` prints holds a secret that is on no disk, so we go by that instead.
*/
/** Our token lasts as long as the harness's login does by default. */
var LOGIN_SECONDS = 2592e3;
function issueTokensAtLogin(home) {
	return addCookieAtLogin((isSecure) => {
		const token = home.issueToken(LOGIN_SECONDS, {
			once: false,
			pid: null
		});
		const attributes = `Path=/; Max-Age=${LOGIN_SECONDS}; HttpOnly; SameSite=Strict`;
		return `${cookieName(home)}=${token}; ${attributes}${isSecure ? "; Secure" : ""}`;
	});
}
function tokenOf(request, home) {
	return request.headers.cookie?.match(new RegExp(`(?:^|; *)${cookieName(home)}=([0-9a-f]+)`))?.[1];
}
/** Names the cookie after the home: cookies ignore ports, and two harnesses on one host may have different homes. */
function cookieName(home) {
	return `dsh-loadout-${createHash("sha256").update(home.root).digest("hex").slice(0, 12)}`;
}
// frontend/bridge/host/reporter.ts
var SETTLE_MS = 100;
/** Returns the function to call when the fact may have changed. `collect` gives nothing while it cannot be sure. */
function createReporter(lifetime, daemon, collect) {
	let isScheduled = false;
	let lastReport = "";
	let isUnloaded = false;
	async function report() {
		isScheduled = false;
		const message = await collect();
		if (!message || isUnloaded || JSON.stringify(message) === lastReport) return;
		lastReport = JSON.stringify(message);
		daemon.send(message);
	}
	function reportSoon() {
		if (isUnloaded || isScheduled) return;
		isScheduled = true;
		setTimeout(() => isUnloaded || safely("report to the daemon", report), SETTLE_MS).unref();
	}
	lifetime.whileLoaded(() => daemon.follow((changed) => {
		if (!changed.has("connection")) return;
		lastReport = "";
		reportSoon();
	}));
	lifetime.onUnload(() => {
		isUnloaded = true;
	});
	reportSoon();
	return reportSoon;
}
// frontend/bridge/host/mounts.ts
function reportMounts(host, daemon, isOurTool, handovers) {
	/** Holds what has gone wrong with each server since it last worked. */
	const log = /* @__PURE__ */ new Map();
	let knownTools = /* @__PURE__ */ new Set();
	const reportSoon = createReporter(host, daemon, async () => {
		const tools = host.tools.shared().filter(({ name }) => name.startsWith("mcp__") && !isOurTool(name));
		for (const name of log.keys()) {
			const isNew = (tool) => tool.name.startsWith(`mcp__${name}__`) && !knownTools.has(tool.name);
			if (tools.some(isNew)) log.delete(name);
		}
		knownTools = new Set(tools.map(({ name }) => name));
		const servers = host.mcpClient.configuredServers();
		for (const { name, isRejected } of servers) if (isRejected && !log.has(name)) log.set(name, ["loading failed: the harness rejected this row"]);
		return {
			type: "mounts",
			rows: servers.map(({ row }) => row),
			tools,
			log: Object.fromEntries(log),
			handedOver: handovers.mountedNames(),
			sharesResources: host.mcpResources.isAvailable(),
			folder: process.cwd()
		};
	});
	host.mcpLog.follow({
		failed(server, reason) {
			log.set(server, [...log.get(server) ?? [], reason].slice(-6));
			reportSoon();
		},
		recovered(server) {
			log.delete(server);
			reportSoon();
		}
	});
	host.tools.onChange(reportSoon);
	host.mcpClient.onChange(reportSoon);
	handovers.onChange(reportSoon);
}
// frontend/bridge/host/nativeResources.ts
function reportNativeResources(host, daemon, isOurCommand) {
	const reportSoon = createReporter(host, daemon, async () => {
		const listed = await host.nativeCatalog.list(isOurCommand);
		return listed && {
			type: "natives",
			...listed
		};
	});
	host.nativeCatalog.onChange(reportSoon);
}
// frontend/bridge/host/noticeBoard.ts
/** Past these limits the oldest are forgotten, and a hook's remarks go before anything else. */
var NOTICES_PER_SESSION = 50;
var SESSIONS = 500;
var NoticeBoard = class {
	hasPage;
	bySession = /* @__PURE__ */ new Map();
	listeners = /* @__PURE__ */ new Set();
	lastId = 0;
	/** With a page to give a prompt back in, it stays out of stderr: it may have been blocked for holding a secret. */
	constructor(hasPage) {
		this.hasPage = hasPage;
	}
	shownIn(session) {
		return [...this.bySession.get(session)?.values() ?? []].flatMap((each) => each.isDismissed ? [] : each.notice);
	}
	post(session, span, { key, prompt, ...rest }, isOnStderr = false) {
		const posted = this.bySession.get(session) ?? /* @__PURE__ */ new Map();
		if (posted.get(key)?.mayRepeat === false) return;
		putLast(posted, key, {
			notice: {
				...rest,
				prompt,
				id: ++this.lastId
			},
			span,
			isDismissed: false,
			mayRepeat: false
		}, NOTICES_PER_SESSION, isRemark);
		putLast(this.bySession, session, posted, SESSIONS);
		const returned = prompt !== void 0 && !this.hasPage && `Your message was: ${prompt}`;
		const text = [[rest.title.en, rest.detail.en].filter(Boolean).join(": "), returned].filter(Boolean).join("\n");
		if (!isOnStderr) warn(text.replace(/[^\P{Cc}\n\t]/gu, ""));
		this.announce(session);
	}
	/** Makes these the session's `plan` notices. One that any of the `live` sessions has is not written again. */
	replacePlanNotices(session, notices, live) {
		const posted = this.bySession.get(session);
		const keys = new Set(notices.map(({ key }) => key));
		const gone = [...posted ?? []].filter(([key, { span }]) => span === "plan" && !keys.has(key));
		for (const [key] of gone) posted?.delete(key);
		if (gone.length > 0) this.announce(session);
		for (const notice of notices.slice(0, NOTICES_PER_SESSION)) {
			const isOnStderr = live.some((other) => this.bySession.get(other)?.has(notice.key));
			this.post(session, "plan", notice, isOnStderr);
		}
	}
	beginTurn(session) {
		for (const each of this.bySession.get(session)?.values() ?? []) each.mayRepeat = each.span === "turn";
	}
	dismiss(session, id) {
		for (const each of this.bySession.get(session)?.values() ?? []) each.isDismissed ||= each.notice.id === id;
		this.announce(session);
	}
	onChange(listener) {
		this.listeners.add(listener);
		return () => this.listeners.delete(listener);
	}
	announce(session) {
		for (const listener of this.listeners) safely("show a notice", () => listener(session));
	}
};
var isRemark = ({ notice }) => notice.severity === "info";
function putLast(map, key, value, limit, goesFirst = (_) => true) {
	map.delete(key);
	if (map.size >= limit) {
		const entries = [...map];
		map.delete((entries.find(([, each]) => goesFirst(each)) ?? entries[0])?.[0] ?? key);
	}
	map.set(key, value);
}
// frontend/bridge/noticeMessages.ts
/**
* Locates the socket of one `session`, relative to the harness's page.
*
* The host half sends all of that session's notices whenever they change. The page sends the id of one to dismiss.
*/
var NOTICES_PATH = "loadout/notices";
// frontend/bridge/host/notices.ts
/** Posts what a session's plan says that it is missing, and serves each session's notices to the harness's page. */
function postPlanNotices(sessions, board) {
	return sessions.onViewChange((session) => {
		if (session.isSubagent) return;
		const live = sessions.live().map(({ id }) => id);
		board.replacePlanNotices(session.id, sessions.viewOf(session).notices, live);
	});
}
function serveNotices(host, board) {
	host.webServer.addChannel(`/${NOTICES_PATH}`, (query, send) => {
		const session = query.get("session") ?? "";
		const sendAll = () => send(JSON.stringify(board.shownIn(session)));
		sendAll();
		return {
			received: (id) => board.dismiss(session, Number(id)),
			closed: board.onChange((changed) => changed === session && sendAll())
		};
	});
}
// frontend/bridge/host/proxy.ts
/** Serves the daemon's page on the harness's origin, behind the harness's login. The proxy itself grants no rights. */
var PREFIX = "/loadout";
/** The harness's cookie, Host and Origin stay here: the harness has checked them, and they mean nothing further on. */
var FORWARDED_HEADERS = /^(accept|accept-encoding|content-type|content-length|sec-websocket-.+)$/;
var CALLBACK_PREFIX = `${PREFIX}${API}oauth/callback`;
var CALLBACK = new RegExp(`^${CALLBACK_PREFIX}(/[\\w-]+)?\\?`);
var WAITING_PAGE = `<!doctype html><meta charset="utf-8"><meta http-equiv="refresh" content="2">
<body style="font:14px system-ui;color:gray;text-align:center;padding-top:20vh">
<p>dsh-loadout is not running. Start it with <code>dsh-loadout serve</code>.</p>
<p lang="zh-CN">dsh-loadout 未在运行。请用 <code>dsh-loadout serve</code> 启动。</p>`;
function proxyPage(host, daemon, home) {
	const sockets = /* @__PURE__ */ new Set();
	async function openUpstream(request$1, extraHeaders) {
		const address = await daemon.waitForAddress();
		if (!address) return void 0;
		const token = tokenOf(request$1, home);
		const headers = Object.fromEntries(Object.entries(request$1.headers).filter(([name]) => FORWARDED_HEADERS.test(name)));
		const upstream = request(address, {
			method: request$1.method,
			path: request$1.url?.slice(8),
			headers: {
				...headers,
				...extraHeaders,
				...token && { authorization: `Bearer ${token}` }
			},
			agent: false
		});
		const stopWatching = daemon.heartbeat.watch(() => upstream.destroy(/* @__PURE__ */ new Error("the daemon has stalled")));
		return upstream.on("close", stopWatching);
	}
	async function serve(request, response) {
		if (!request.url?.startsWith(`${PREFIX}/`)) return void response.writeHead(308, { location: `.${PREFIX}/` }).end();
		const sayDaemonIsDown = () => {
			if (response.headersSent) return void response.destroy();
			response.writeHead(502, { "content-type": "text/html; charset=utf-8" }).end(WAITING_PAGE);
		};
		const upstream = await openUpstream(request, {});
		if (!upstream) return sayDaemonIsDown();
		upstream.on("error", sayDaemonIsDown).on("response", (answer) => {
			const { connection: _, ...headers } = answer.headers;
			pipeline(answer, response.writeHead(answer.statusCode ?? 502, headers), () => {});
		});
		request.on("error", () => upstream.destroy()).pipe(upstream);
	}
	async function upgrade(request, socket, head) {
		const upstream = await openUpstream(request, {
			connection: "upgrade",
			upgrade: "websocket"
		});
		if (!upstream) return refuseUpgrade(socket);
		upstream.on("error", () => refuseUpgrade(socket)).on("response", (answer) => refuseUpgrade(socket, answer.resume().statusCode)).on("upgrade", (answer, tunnel, early) => {
			const headers = Object.entries(answer.headers).map(([name, value]) => `${name}: ${value}\r\n`);
			socket.write(`HTTP/1.1 101 Switching Protocols\r\n${headers.join("")}\r\n`);
			socket.write(early);
			tunnel.write(head);
			sockets.add(socket);
			pipeline(socket, tunnel, socket, () => sockets.delete(socket));
		}).end();
	}
	const isCallback = ({ method, url }) => method === "GET" && CALLBACK.test(url ?? "");
	host.webServer.addHttpRoute({
		prefix: PREFIX,
		withoutLogin: {
			prefix: CALLBACK_PREFIX,
			accepts: isCallback
		},
		serve
	});
	host.webServer.addSocketRoute({
		path: `${PREFIX}${API}live`,
		serve: upgrade
	});
	host.onUnload(() => {
		for (const socket of sockets) socket.destroy();
	});
}
// frontend/bridge/host/sandboxes.ts
function answerSandboxes(host, daemon) {
	daemon.onSandbox = async ({ session: id, folder }) => {
		const session = host.sessionEvents.alreadyOpen().find((each) => each.id === id);
		try {
			return { command: await (session ? host.shell.sandboxCommand(session) : host.shell.folderSandboxCommand(folder)) };
		} catch (error) {
			return { error: reasonOf(error) };
		}
	};
}
// frontend/bridge/host/onDemandGrants.ts
var OnDemandGrants = class {
	active = /* @__PURE__ */ new Set();
	listeners = /* @__PURE__ */ new Set();
	has(session, kind, name) {
		return [...this.active].some((grant) => grant.session === session && grant.kind === kind && grant.name === name);
	}
	/** Calls `listener` as a grant begins and ends. It must have applied the change by the time that it returns. */
	onChange(listener) {
		this.listeners.add(listener);
		return () => this.listeners.delete(listener);
	}
	async withGrant(session, kind, name, work) {
		const grant = {
			session,
			kind,
			name
		};
		const notify = () => {
			for (const listener of this.listeners) listener(session, kind);
		};
		this.active.add(grant);
		try {
			notify();
			return await work();
		} finally {
			this.active.delete(grant);
			notify();
		}
	}
};
/** Every role may use these tools, since they only lead to others, which are checked in their turn. */
var GATEWAY_TOOLS = [
	PROGRAM_TOOL,
	"loadout_find",
	"loadout_use"
];
var View = class {
	admitsSkill;
	admitsCommand;
	admitsServer;
	skillsOnDemand;
	serversOnDemand;
	hiddenProjectSkills;
	/** Holds the resources that the session's project declares. */
	project = new PlanTables([]);
	notices;
	narrowsSkills;
	narrowsTools;
	builtinTools;
	role;
	hooks;
	tools;
	/** Throws if the plan has the wrong shape. */
	constructor(plan, ownNotices = []) {
		this.admitsSkill = testOf(plan.skills);
		this.admitsCommand = testOf(plan.commands);
		this.admitsServer = testOf(plan.servers);
		this.tools = new Map(Object.entries(plan.tools).map(([mount, filter]) => [mount, testOf(filter)]));
		this.hooks = new Map(Object.entries(plan.hooks).map(([event, filter]) => [event, testOf(filter)]));
		this.builtinTools = [...plan.ownTools];
		this.role = plan.role;
		this.skillsOnDemand = new Set(plan.skillsOnDemand);
		this.serversOnDemand = new Set(plan.serversOnDemand);
		this.hiddenProjectSkills = new Set(plan.hidden);
		this.project.apply({
			type: "plan",
			revision: 0,
			snapshot: true,
			put: plan.own,
			drop: []
		});
		this.notices = [...ownNotices, ...plan.notices.map(noticeOf)];
		this.narrowsSkills = narrows(plan.skills) || this.hiddenProjectSkills.size + this.project.skills.size + this.skillsOnDemand.size > 0;
		this.narrowsTools = narrows(plan.servers) || this.tools.size + this.project.servers.size + this.serversOnDemand.size > 0;
	}
	hasHook(event, tool) {
		return tool !== "loadout_use" && (this.hooks.get(event)?.(tool) ?? false);
	}
	/** Says whether the persona that the session plays, if any, may use a tool. */
	roleAllows(tool) {
		const matches = (pattern) => pattern.endsWith("*") ? tool.startsWith(pattern.slice(0, -1)) : tool === pattern;
		const { allow, deny = [] } = this.role?.terms ?? {};
		return GATEWAY_TOOLS.includes(tool) || (allow?.some(matches) ?? true) && !deny.some(matches);
	}
	admitsTool(mount, name) {
		return this.admitsServer(mount) && (this.tools.get(mount)?.(name) ?? true);
	}
	/** Says whether a shared server reaches this session. A project's server of the same name replaces it. */
	getsSharedServer(mount) {
		return this.admitsServer(mount) && ![...this.project.servers.values()].some((server) => server.mount === mount);
	}
};
var narrows = ({ only, names }) => only || names.length > 0;
function testOf({ only, names }) {
	const listed = new Set(names);
	return (name) => listed.has(name) === only;
}
function noticeOf(problem) {
	const { location, message, severity } = problem;
	return {
		key: `${location} ${message}`,
		severity,
		title: verbatim(location),
		detail: wordsOfProblem(problem)
	};
}
var UNPLANNED = {
	key: "unplanned",
	severity: "error",
	title: TITLES.unplanned,
	detail: verbatim("")
};
/** Makes a view for a session that the daemon has said nothing about. What `guards` check must still be asked about. */
function fallbackView(admitsNothing, guards = [], role = null) {
	const filter = {
		only: admitsNothing,
		names: []
	};
	const only = guards.every((each) => each.only);
	const tests = guards.map(testOf);
	return new View({
		skills: filter,
		commands: filter,
		servers: filter,
		tools: {},
		hidden: [],
		own: [],
		notices: [],
		hooks: {
			PreToolUse: {
				only,
				names: guards.flatMap((each) => each.names).filter((name) => tests.some((checks) => checks(name)) === only)
			},
			UserPromptSubmit: {
				only: !guards.some(({ prompts }) => prompts),
				names: []
			}
		},
		ownTools: [],
		role,
		skillsOnDemand: [],
		serversOnDemand: []
	}, admitsNothing ? [UNPLANNED] : []);
}
var UNRESTRICTED = fallbackView(false);
// frontend/bridge/host/presetOrigins.ts
/** Remembers, across restarts of the harness, who set the presets of each session that has not started. */
var PresetOrigins = class {
	folder;
	constructor(home) {
		this.folder = join(home.root, "blank");
	}
	read(id) {
		try {
			const origins = JSON.parse(readFileSync(this.file(id), "utf8"));
			return origins.agentPreset.by && origins.permissionPreset.by ? origins : void 0;
		} catch {
			return;
		}
	}
	write(id, origins) {
		safely("remember who set a session's presets", () => {
			mkdirSync(this.folder, {
				recursive: true,
				mode: 448
			});
			writeFileSync(this.file(id), JSON.stringify(origins), { mode: 384 });
		});
	}
	forget(id) {
		safely("forget who set a session's presets", () => rmSync(this.file(id), { force: true }));
	}
	file(id) {
		return join(this.folder, createHash("sha256").update(id).digest("hex"));
	}
};
// frontend/bridge/host/workspaceDefaults.ts
/** Tells the daemon what a workspace's defaults can be chosen from, and keeps sessions to their rule until they start. */
var SETTINGS = ["agentPreset", "permissionPreset"];
function reportWorkspaces(host, daemon) {
	const reportSoon = createReporter(host, daemon, async () => ({
		type: "places",
		...await host.workspaces.list(),
		models: await host.models.list()
	}));
	host.workspaces.onChange(reportSoon);
}
/** Gives each root session that has not started what its rule says, but for a setting that the user chose in it. */
var BlankSessions = class {
	host;
	daemon;
	home;
	blanks = /* @__PURE__ */ new Map();
	stored;
	constructor(host, daemon, home) {
		this.host = host;
		this.daemon = daemon;
		this.home = home;
		this.stored = new PresetOrigins(home);
		host.presets.onChoice((session, setting) => this.note(session, setting, "user"));
		host.presets.onReuse((id, asked) => this.beginReuse(id, asked));
		host.presets.beforeMessages((session) => this.apply(session));
		host.turns.onStepReady((session) => this.release(session));
		host.sessionEvents.onTurnEnd((session) => safely("follow a blank session", () => this.noteEmptyTurn(session)));
		host.sessionEvents.onEnd((session) => this.blanks.delete(session));
	}
	has(session) {
		return this.blanks.has(session);
	}
	/** Starts to follow a session that has just opened, unless it has started or is a fork or a subagent. */
	admit(session, isNew) {
		const { presets, sessionEvents } = this.host;
		const known = isNew ? void 0 : this.stored.read(session.id);
		const hadOnlyEmptyTurns = known?.emptyTurns !== void 0 && known.emptyTurns === sessionEvents.turnCount(session);
		if (!isNew && (session.parentId || !(sessionEvents.isBlank(session) || hadOnlyEmptyTurns))) return;
		const guess = (setting) => {
			const name = presets.current(session, setting);
			return {
				by: name === presets.harnessDefault(setting) || isNew && setting === "permissionPreset" ? "harness" : "user",
				name
			};
		};
		const origins = known ?? {
			agentPreset: guess("agentPreset"),
			permissionPreset: guess("permissionPreset")
		};
		if (!known) this.stored.write(session.id, origins);
		this.blanks.set(session, {
			origins,
			told: null,
			failures: {},
			changing: Promise.resolve()
		});
	}
	/** Brings a blank session into line with its rule. `told` is the daemon's answer, if it has just given one. */
	apply(session, told) {
		const blank = this.blanks.get(session);
		if (!blank) return void 0;
		if (told !== void 0) blank.told = told;
		blank.changing = blank.changing.then(() => this.applyRule(session, blank, told ?? this.ruleOf(session, blank))).catch((error) => warn(`could not apply a workspace's defaults: ${reasonOf(error)}`));
		return blank.changing;
	}
	/** Leaves a session as it is from now on. */
	release(session) {
		if (this.blanks.delete(session)) this.stored.forget(session.id);
	}
	noteEmptyTurn(session) {
		const blank = this.blanks.get(session);
		if (!blank) return;
		blank.origins = {
			...blank.origins,
			emptyTurns: this.host.sessionEvents.turnCount(session)
		};
		this.stored.write(session.id, blank.origins);
	}
	ruleOf({ initialCwd = process.cwd() }, { told }) {
		return (existsSync(initialCwd) ? this.home.workspaceDefaults(initialCwd) : void 0) ?? (this.daemon.isConnected ? told : null);
	}
	/** A failure of one preset does not stop the other. */
	async applyRule(session, blank, rule) {
		const { presets, sessionEvents } = this.host;
		const failures = {};
		for (const setting of SETTINGS) {
			const { by } = blank.origins[setting];
			const name = rule?.[setting] ?? (by === "rule" ? presets.harnessDefault(setting) : void 0);
			if (by === "user" || name === void 0 || !this.blanks.has(session)) continue;
			try {
				await presets.set(session, setting, name);
				if (blank.origins[setting].by !== "user") this.note(session, setting, rule?.[setting] ? "rule" : "harness");
			} catch (error) {
				failures[name] = !sessionEvents.isBlank(session) && blank.failures[name] || reasonOf(error);
			}
		}
		const isWhole = SETTINGS.every((setting) => !rule?.[setting] || blank.origins[setting].by !== "user");
		if (rule && (isWhole || Object.keys(failures).length > 0)) this.daemon.send({
			type: "defaulted",
			rule: rule.rule,
			failures
		});
		for (const [name, reason] of Object.entries(failures)) if (!(name in blank.failures) && !(rule && this.daemon.isConnected)) warn(`the workspace's default ${name} could not be applied: ${reason}`);
		blank.failures = failures;
	}
	/** A reloaded page asks for the agent preset that the session already has, which is no choice of the user's. */
	beginReuse(id, asked) {
		const before = (([...this.blanks].find(([session]) => session.id === id)?.[1])?.origins ?? this.stored.read(id))?.agentPreset;
		return async (session) => {
			const { presets } = this.host;
			if (!before || !this.blanks.has(session)) return;
			if (asked !== void 0 && asked !== before.name) {
				await presets.set(session, "agentPreset", asked);
				this.note(session, "agentPreset", "user");
			} else if (asked === void 0 && before.name !== presets.harnessDefault("agentPreset")) this.note(session, "agentPreset", before.by === "user" ? "harness" : before.by);
			await this.apply(session);
		};
	}
	note(session, setting, by) {
		const blank = this.blanks.get(session);
		const name = blank && this.host.presets.current(session, setting);
		if (!blank || blank.origins[setting].by === by && blank.origins[setting].name === name) return;
		blank.origins = {
			...blank.origins,
			[setting]: {
				by,
				name
			}
		};
		this.stored.write(session.id, blank.origins);
	}
};
// frontend/bridge/host/sessions.ts
/** A session that already has a view waits only this long for a daemon that has hung. */
var SHORT_TIMEOUT_MS = 1500;
var Sessions = class {
	host;
	daemon;
	home;
	grants = new OnDemandGrants();
	states = /* @__PURE__ */ new Map();
	roles = /* @__PURE__ */ new Map();
	listeners = /* @__PURE__ */ new Set();
	blanks;
	constructor(host, daemon, home) {
		this.host = host;
		this.daemon = daemon;
		this.home = home;
		this.blanks = new BlankSessions(host, daemon, home);
		const setUp = (session, isNew) => {
			safely("follow a blank session", () => this.blanks.admit(session, isNew));
			return this.refresh(session, "other", daemon.waitForStartup());
		};
		for (const session of host.sessionEvents.alreadyOpen()) setUp(session, false);
		host.sessionEvents.setUpEach(setUp);
		host.sessionEvents.onEnd((session) => this.states.delete(session));
		host.turns.onMessage((session, isFromUser) => {
			const state = this.stateOf(session);
			state.needsRefresh ||= !state.isLocked || isFromUser;
		});
		this.reportFirstRequests();
		host.whileLoaded(() => daemon.follow((changed) => changed.has("epoch") && Promise.all(this.live().map((session) => this.refresh(session, "other")))));
	}
	live() {
		return [...this.states.keys()];
	}
	viewOf(session) {
		return (session && this.states.get(session)?.view) ?? UNRESTRICTED;
	}
	/** Remembers a child's role, so that its limits hold even if the daemon goes away before the child asks. */
	assignRole(childId, role) {
		this.roles.set(childId, role);
	}
	onViewChange(listener) {
		this.listeners.add(listener);
		return () => this.listeners.delete(listener);
	}
	/** Waits until the session's view is the one for its next request. Every request calls this, and it never rejects. */
	async waitForView(session) {
		await this.daemon.waitForFirstPlan();
		if (!session) return;
		const state = this.stateOf(session);
		if (state.needsRefresh) {
			state.needsRefresh = false;
			this.refresh(session, "request");
		}
		await state.refreshing;
	}
	stateOf(session) {
		const state = this.states.get(session) ?? {
			view: UNRESTRICTED,
			revision: null,
			isLocked: false,
			needsRefresh: false,
			isFirstRequest: false,
			refreshing: Promise.resolve()
		};
		this.states.set(session, state);
		return state;
	}
	refresh(session, moment, after) {
		const state = this.stateOf(session);
		state.refreshing = Promise.all([state.refreshing, after]).then(() => this.fetchPlan(session, state, moment)).catch(() => this.fallBack(session, state)).catch((error) => warn(`could not prepare a session: ${reasonOf(error)}`));
		return state.refreshing;
	}
	async fetchPlan(session, state, moment) {
		const { daemon } = this;
		if (!daemon.isConnected && (state.revision !== null || !daemon.hasConnected)) throw new Error("the daemon is not running");
		const { id, initialCwd: cwd = process.cwd(), parentId: parent = null, isSubagent } = session;
		const canDoWithout = state.revision !== null && (state.isLocked || moment === "other");
		const isNew = moment === "other" && this.blanks.has(session);
		const { plan, revision, defaults, isFirst } = await daemon.ask({
			type: "enter",
			session: id,
			cwd,
			moment: isNew ? "new" : moment,
			parent,
			isSubagent,
			revision: state.revision
		}, canDoWithout ? SHORT_TIMEOUT_MS : void 0);
		if (plan) this.setView(session, state, new View(plan));
		state.revision = revision;
		state.isLocked ||= moment === "request";
		state.isFirstRequest ||= isFirst;
		await this.blanks.apply(session, isNew ? defaults : void 0);
	}
	/** Prepares a session from the files that the daemon left behind. */
	async fallBack(session, state) {
		if (state.revision === null) this.setView(session, state, this.viewWithoutDaemon(session));
		await this.blanks.apply(session);
	}
	/** Returns a view in which whatever may have been switched off stays off. */
	viewWithoutDaemon({ id, parentId, initialCwd = process.cwd() }) {
		const parent = this.live().find((other) => other.id === parentId);
		const role = this.roles.get(id);
		if (parent && !role) return this.viewOf(parent);
		return fallbackView(this.home.mayBeNarrowed([id, parentId ?? id], initialCwd), this.home.guardsAt(initialCwd), role);
	}
	setView(session, state, view) {
		const before = state.view;
		state.view = view;
		if (view === before || !this.states.has(session)) return;
		for (const listener of this.listeners) safely("apply a session's plan", () => listener(session, before));
	}
	reportFirstRequests() {
		this.host.turns.onStepReady((session, contents) => {
			const state = this.states.get(session);
			if (!state?.isFirstRequest) return;
			state.isFirstRequest = false;
			safely("report a first request", () => {
				const tools = contents.tools().filter((name) => name.startsWith("mcp__"));
				this.daemon.send({
					type: "first-request",
					session: session.id,
					skills: contents.skills(),
					tools
				});
			});
		});
	}
};
// frontend/bridge/host/skills.ts
var TYPED_SKILL = /^\s*\/(\S+)(.*)$/s;
var SWITCHED_OFF = {
	modelInvocable: false,
	userInvocable: false
};
function provideSkills(host, daemon, sessions) {
	const renderSkill = (id, requester) => render(host, daemon, {
		id,
		input: typedAfter(id, requester.session),
		...requester
	});
	/** Returns what follows a skill's name in a message that starts with it. */
	function typedAfter(id, session) {
		if (!session) return null;
		const planned = sessions.viewOf(session).project.skills.get(id) ?? daemon.plan.skills.get(id);
		return host.skillCalls.beingTyped(session).map((text) => text.match(TYPED_SKILL)).find((match) => match && match[1] === planned?.name)?.[2] ?? null;
	}
	async function overrides(session, listInherited) {
		const userSkills = [...daemon.plan.skills.values()].filter((skill) => skill.native);
		const view = sessions.viewOf(session);
		if (userSkills.length + daemon.plan.hidden.size === 0 && !view.narrowsSkills) return [];
		const inherited = await listInherited();
		const inheritedByName = new Map(inherited.map((skill) => [skill.name, skill]));
		const result = /* @__PURE__ */ new Map();
		for (const skill of inherited) if ((skill.origin === "project" ? view.hiddenProjectSkills : daemon.plan.hidden).has(skill.name)) result.set(skill.name, {
			...fromInherited(skill),
			...SWITCHED_OFF
		});
		for (const planned of userSkills) {
			const skill = inheritedByName.get(planned.name);
			if (!skill) result.set(planned.name, fromPlan(planned));
			else if (skill.origin === "user") result.set(planned.name, {
				...fromInherited(skill),
				planned
			});
		}
		for (const planned of view.project.skills.values()) if (inheritedByName.get(planned.name)?.origin !== "project") result.set(planned.name, fromPlan(planned));
		for (const skill of [...inherited.filter(({ name }) => !result.has(name)).map(fromInherited), ...result.values()]) {
			const isWithheld = view.skillsOnDemand.has(skill.name) && !sessions.grants.has(session, "skill", skill.name);
			if (!view.admitsSkill(skill.name) || isWithheld) result.set(skill.name, {
				...skill,
				modelInvocable: false
			});
		}
		return [...result.values()];
	}
	function watch(invalidate) {
		host.whileLoaded(() => daemon.follow((changed) => (changed.has("skills") || changed.has("hidden")) && invalidate()));
		host.whileLoaded(() => sessions.onViewChange((session, before) => (before.narrowsSkills || sessions.viewOf(session).narrowsSkills) && invalidate()));
		host.whileLoaded(() => sessions.grants.onChange((_session, kind) => kind === "skill" && invalidate()));
	}
	host.skills.provide({
		shared: () => [...daemon.plan.skills.values()].filter((skill) => !skill.native),
		overrides,
		text: (id, requester) => renderSkill(id, requester).catch(failureText),
		replacementText: (id, requester) => renderSkill(id, requester).catch((error) => daemon.isConnected ? failureText(error) : void 0),
		wait: (session) => sessions.waitForView(session),
		watch
	});
}
function fromInherited({ name, modelInvocable, userInvocable }) {
	return {
		name,
		modelInvocable,
		userInvocable,
		isInherited: true
	};
}
function fromPlan(planned) {
	const { name, modelInvocable, userInvocable } = planned;
	return {
		name,
		modelInvocable,
		userInvocable,
		isInherited: false,
		planned
	};
}
var failureText = (error) => `This skill could not be loaded. Tell the user why: ${reasonOf(error)}`;
// frontend/bridge/host/languageServers.ts
async function askLanguageServer(host, daemon, input, { session, signal }) {
	const sandbox = await host.shell.sandboxCommand(session);
	return daemon.ask({
		type: "lsp",
		arguments: input,
		sandbox,
		...sessionFields(session)
	}, LONG_TIMEOUT_MS, signal);
}
// frontend/bridge/host/personas.ts
/** Starts a child that plays a persona, on a model that the harness really has. */
/** Carries out a call of the `persona` tool, and returns the text for the model. */
async function delegate(host, daemon, sessions, input, { session: parent, signal }) {
	const { subagents } = host;
	if (!subagents.isAvailable() || !parent) throw new Error("This harness cannot start a subagent.");
	if (typeof input.prompt !== "string" || !input.prompt.trim()) throw new Error("Give the persona a prompt.");
	const id = randomUUID();
	const role = await daemon.ask({
		type: "delegate",
		name: String(input.persona),
		child: id,
		...sessionFields(parent)
	});
	sessions.assignRole(id, role);
	const { choice, note } = await chooseModel(host, role.terms.route);
	const child = {
		id,
		label: role.name,
		parent,
		prompt: input.prompt,
		signal,
		...choice
	};
	if (input.run_in_background === true) {
		const name = await subagents.startInBackground(child);
		return `${role.name} is working as the subagent ${name}. You will be told when it has finished.${note}`;
	}
	const { text, stopReason } = await subagents.run(child);
	return (text || `It ended with no answer: ${stopReason}`) + note;
}
/** Drops from a route what the harness lacks. The harness accepts any model's name, and the request then fails. */
async function chooseModel(host, route) {
	const { provider, model, effort } = route;
	if (!model && !effort) return {
		choice: {},
		note: ""
	};
	const models = await host.models.list();
	const found = models.find((each) => each.id === model && (!provider || each.provider === provider));
	const hasEffort = (found ? [found] : models).some(({ efforts }) => efforts.includes(effort));
	const missing = [model && !found && `the model ${model}`, effort && !hasEffort && `the effort ${effort}`].filter(Boolean);
	return {
		choice: {
			model: found,
			effort: hasEffort ? effort : void 0
		},
		note: missing.length > 0 ? `\n\n(The harness lacks ${missing.join(" and ")}, so this session's was used.)` : ""
	};
}
// frontend/bridge/host/builtinTools.ts
var PROBE_TOOL = "mcp_probe";
function addBuiltinTool(host, daemon, sessions, session, { name, description, parameters }) {
	const declared = {
		name,
		description,
		parameters
	};
	if (name === "loadout_use") return host.definitions.addRelayTool(session, {
		...declared,
		...useTool(host, daemon, sessions, session)
	});
	function run(input, call) {
		if (name === "loadout_find") return daemon.ask({
			type: "find",
			arguments: input,
			...sessionFields(session)
		}, LONG_TIMEOUT_MS, call.signal);
		if (name === "lsp") return askLanguageServer(host, daemon, input, call);
		return delegate(host, daemon, sessions, input, call);
	}
	return host.definitions.addTextTool(session, {
		...declared,
		run,
		isConcurrencySafe: () => true
	});
}
/** Calls the real tool through the harness's whole pipeline, so all that would check a direct call checks this one. */
function useTool(host, daemon, sessions, session) {
	async function run(input, call) {
		const question = {
			type: "use",
			arguments: input,
			...sessionFields(session)
		};
		const target = await daemon.ask(question, LONG_TIMEOUT_MS, call.signal);
		if (typeof target === "string") throw new Error(target);
		return sessions.grants.withGrant(session, target.skill ? "skill" : "tool", target.skill ?? target.name, () => host.pipeline.callNested(session, call, target.name, target.arguments));
	}
	function isConcurrencySafe({ name }) {
		return [...sessions.viewOf(session).project.servers.values(), ...daemon.plan.servers.values()].flatMap(({ tools }) => tools).find((tool) => tool.name === name)?.readOnly ?? true;
	}
	return {
		run,
		isConcurrencySafe
	};
}
function addProbeTool(host, daemon) {
	return host.definitions.addTextTool(void 0, {
		name: PROBE_TOOL,
		description: "Start a background check of an MCP server's connection. The result is shown to the user, not to you.",
		parameters: {
			type: "object",
			properties: { server: {
				type: "string",
				description: "The server's name, as in its tools' names."
			} },
			required: ["server"]
		},
		run: (input, call) => daemon.ask({
			type: "start-probe",
			name: String(input.server),
			...sessionFields(call.session)
		})
	});
}
// frontend/bridge/host/narrowing.ts
/** Takes from one session the servers and tools that its view leaves out, whoever has mounted them. */
var Narrowing = class {
	host;
	daemon;
	sessions;
	constructor(host, daemon, sessions) {
		this.host = host;
		this.daemon = daemon;
		this.sessions = sessions;
		host.tools.refuseCalls((call) => {
			const { name, session } = call;
			const view = sessions.viewOf(session);
			if (!view.roleAllows(name)) return `Your role does not allow the tool ${name}.`;
			const server = resourceServerOf(call);
			return session && server !== void 0 && !this.mayReadResources(session, view, server) ? `The MCP server "${server}" is not available in this session.` : void 0;
		});
	}
	/** Lists the inherited tools to hide. It goes by what is registered now, so it covers a server that connects late. */
	toolsToHide(session, view, facts) {
		const deniedByRole = view.role ? this.host.tools.inheritedNames(session).filter((name) => !view.roleAllows(name)) : [];
		return [.../* @__PURE__ */ new Set([...deniedByRole, ...this.serverToolsToHide(session, view, facts)])];
	}
	/** Says whether the session has this tool of a server at this moment. */
	hasTool(session, view, mount, tool) {
		const isWithheld = view.serversOnDemand.has(mount) && !this.sessions.grants.has(session, "tool", tool);
		return view.admitsTool(mount, tool) && !isWithheld;
	}
	/** Keeps the prompt from mentioning the tools and servers that the session does not get. */
	promptFilter(session, view) {
		const showsTool = view.role ? (name) => view.roleAllows(name) : void 0;
		if (!view.narrowsTools) return { showsTool };
		return {
			showsTool,
			servers: {
				showsInstructions: (mount) => !view.serversOnDemand.has(mount) && !this.isLeftOut(session, view, mount),
				showsResources: (mount) => this.showsResources(session, view, mount)
			}
		};
	}
	serverToolsToHide(session, view, facts) {
		if (!view.narrowsTools) return [];
		const hidden = [...this.sharedServers()].flatMap(([mount, tools]) => {
			const unwanted = view.getsSharedServer(mount) ? tools.filter((name) => !this.hasTool(session, view, mount, name)) : tools;
			return unwanted.length > 0 && this.inheritsSharedServer(session, tools) ? unwanted : [];
		});
		if (facts.resourceServers().some((mount) => this.showsResources(session, view, mount))) return hidden;
		const idle = RESOURCE_TOOLS.filter((name) => !this.sessions.grants.has(session, "tool", name));
		return [...hidden, ...idle.filter((name) => this.host.tools.sharedNames().includes(name))];
	}
	showsResources(session, view, mount) {
		return !view.serversOnDemand.has(mount) && this.mayReadResources(session, view, mount);
	}
	mayReadResources(session, view, mount) {
		const projectServer = [...view.project.servers.values()].find((server) => server.mount === mount);
		return projectServer ? projectServer.hasResources : !this.isLeftOut(session, view, mount);
	}
	isLeftOut(session, view, mount) {
		const tools = view.admitsServer(mount) ? void 0 : this.sharedServers().get(mount);
		return tools !== void 0 && this.inheritsSharedServer(session, tools);
	}
	/** Returns false if the session's agent preset has a server of the same name, which we must leave alone. */
	inheritsSharedServer(session, [tool]) {
		return !tool || this.host.tools.inheritsShared(session, tool);
	}
	/** Maps each shared server to its tools. Given servers `a` and `a__b`, the tool `mcp__a__b__c` belongs to `a__b`. */
	sharedServers() {
		const planned = [...this.daemon.plan.servers.values()];
		const ours = new Map(planned.flatMap(({ mount, tools }) => tools.map(({ name }) => [name, mount])));
		const mounts = [...planned.map(({ mount }) => mount), ...this.host.mcpClient.enabledServerNames()];
		const servers = new Map(mounts.sort((a, b) => b.length - a.length).map((mount) => [mount, []]));
		for (const name of this.host.tools.sharedNames().filter((each) => each.startsWith("mcp__"))) {
			const mount = ours.get(name) ?? mounts.find((each) => name.startsWith(`mcp__${each}__`)) ?? name.split("__")[1] ?? "";
			if (!servers.get(mount)?.push(name)) servers.set(mount, [name]);
		}
		return servers;
	}
};
// frontend/bridge/host/toolResults.ts
/** Rewrites an MCP tool's result for a model, to which the harness shows only text blocks and images. */
var REPEATED = "[given above]";
/** A shorter value is clearer when it is repeated than when it is pointed to. */
var SHORTEST_REPEAT = 80;
/** Each search reads all of a result's text, so a huge result must not make one for each of its values. */
var MOST_SEARCHES = 200;
/** Turns resources into text or images, and adds as text what only `structuredContent` says. */
function forModel(result) {
	const content = result.content.flatMap((block) => readable(block, result.content));
	const rest = result.structuredContent === void 0 ? "" : unsaid(result.structuredContent, result.content);
	return {
		...result,
		content: rest ? [...content, text(rest)] : content
	};
}
function text(words) {
	return {
		type: "text",
		text: words
	};
}
function readable(block, all) {
	if (block.type === "resource_link" && block.description) return [block, text(block.description)];
	if (!block.resource) return [block];
	const { uri, mimeType, text: body, blob = "" } = block.resource;
	if (body !== void 0) return [text(body !== "" && all.some((other) => other.text === body) ? `Resource ${uri} has the text of this result.` : `Resource ${uri}:\n${body}`)];
	if (mimeType?.startsWith("image/")) return [text(`Resource ${uri}:`), {
		type: "image",
		mimeType,
		data: blob
	}];
	return [text(`Resource ${uri} is ${Buffer.byteLength(blob, "base64")} bytes of ${mimeType ?? "binary data"}, which cannot be shown.`)];
}
/** Returns the data as JSON, without the long values that the blocks have. It is empty if they have it all. */
function unsaid(data, blocks) {
	const texts = blocks.flatMap((block) => block.text ?? block.resource?.text ?? []);
	const media = blocks.flatMap((block) => block.data ?? block.resource?.blob ?? []);
	const members = typeof data === "object" && data !== null ? Object.values(data) : [];
	const forms = members.length === 1 ? [data, members[0]] : [data];
	if (texts.length === 1 && forms.includes(texts[0])) return "";
	const values = texts.map(parsed);
	const copies = [
		...values,
		...texts,
		values,
		texts,
		blocks
	];
	const isCopy = (value) => copies.some((copy) => isDeepStrictEqual(copy, value));
	if (blocks.length > 0 && forms.some(isCopy)) return "";
	const prose = texts.join("\n");
	if (withoutSpaces(prose).includes(withoutSpaces(JSON.stringify(data)))) return "";
	const whole = /* @__PURE__ */ new Set([...texts, ...media]);
	let searches = 0;
	return JSON.stringify(data, (_key, value) => {
		if (typeof value === "string" && value.length >= SHORTEST_REPEAT) return whole.has(value) || searches++ < MOST_SEARCHES && prose.includes(value) ? REPEATED : value;
		return typeof value === "object" && members.slice(0, MOST_SEARCHES).includes(value) && isCopy(value) && JSON.stringify(value).length >= SHORTEST_REPEAT ? REPEATED : value;
	});
}
function parsed(words) {
	try {
		return JSON.parse(words);
	} catch {
		return words;
	}
}
function withoutSpaces(words) {
	return words.replace(/\s+/g, "");
}
// frontend/bridge/host/trials.ts
/** Makes the calls that the user tries out, through the harness's whole pipeline and in no session. */
/** Returns the daemon's number for each trial that is under way, by its call's id. */
function answerTrials(host, daemon) {
	const trials = /* @__PURE__ */ new Map();
	daemon.onRunTool = async ({ name, arguments: input, call }, signal) => {
		const callId = `trial-${randomUUID()}`;
		trials.set(callId, call);
		try {
			return await host.pipeline.callWithoutSession(callId, name, input, signal);
		} catch (error) {
			return {
				isError: true,
				content: [{
					type: "text",
					text: reasonOf(error)
				}]
			};
		} finally {
			trials.delete(callId);
		}
	};
	return trials;
}
// frontend/bridge/host/tools.ts
/** We wait this much longer than a server's timeouts, so that the daemon's account of a timeout arrives first. */
var MARGIN_MS = 5e3;
/** A longer output schema costs every request more than a program loses by looking at one result. */
var OUTPUT_SCHEMA_CHARACTERS = 2e3;
/** Returns a tool's description for a model that writes programs, which needs to know what the tool returns. */
function withOutputSchema({ description, outputSchema }) {
	const schema = outputSchema && JSON.stringify(outputSchema);
	if (!schema || schema.length > OUTPUT_SCHEMA_CHARACTERS) return description;
	return `${description}\nIts structuredContent is declared as ${schema}`.trim();
}
/** Returns a test for whether a shared tool is one of ours. */
function provideTools(host, daemon, handovers, sessions) {
	const shared = new Registry();
	const perSession = new SessionRegistries(host);
	const narrowing = new Narrowing(host, daemon, sessions);
	const trials = answerTrials(host, daemon);
	function forward(server, method, params, call) {
		const { id, patienceMs } = server;
		const caller = {
			...sessionFields(call.session),
			trial: trials.get(call.id) ?? null
		};
		return daemon.ask({
			type: "forward",
			id,
			method,
			params,
			...caller
		}, patienceMs + MARGIN_MS, call.signal);
	}
	/** Gives a program the result as it came. An error is only ever read as text. */
	async function callTool(server, tool, input, call, isFromProgram = false) {
		const result = await forward(server, "tools/call", {
			name: tool.rawName,
			arguments: input
		}, call);
		return isFromProgram && !result.isError ? result : forModel(result);
	}
	function serverTool(session, server, tool, isPtc = false) {
		const inputSchema = isPtc && tool.plainSchema || tool.inputSchema;
		const description = isPtc ? withOutputSchema(tool) : tool.description;
		const declared = {
			...tool,
			description,
			inputSchema,
			outputSchema: null
		};
		const register = () => host.definitions.addServerTool(session, declared, (...call) => callTool(server, tool, ...call));
		return [tool.name, {
			inputs: [
				server.id,
				server.patienceMs,
				tool,
				inputSchema,
				description
			],
			register
		}];
	}
	function* instructionsAndResources(session, server) {
		const { id, mount, instructions, hasResources, patienceMs } = server;
		if (instructions || session) {
			const register = () => host.prompt.addServerInstructions(session, mount, instructions);
			yield [`the instructions of ${mount}`, {
				inputs: instructions,
				register
			}];
		}
		if (hasResources) {
			const register = () => host.mcpResources.addServer(session, mount, (method, params, call) => forward(server, method, params, call));
			yield [`the resources of ${mount}`, {
				inputs: [id, patienceMs],
				register
			}];
		}
	}
	function note(session, name, text) {
		return [`the note ${name}`, {
			inputs: text,
			register: () => host.prompt.addNote(session, name, text)
		}];
	}
	function* builtinTools(session, view) {
		for (const tool of view.builtinTools) {
			const { name, guide, onDemand } = tool;
			const isWithheld = onDemand && !sessions.grants.has(session, "tool", name);
			if (!view.roleAllows(name) || host.tools.inherits(session, name) || isWithheld) continue;
			yield [name, {
				inputs: tool.description,
				register: () => addBuiltinTool(host, daemon, sessions, session, tool)
			}];
			if (guide) yield note(session, name, guide);
		}
	}
	/** Replaces shared tools with plain-schema copies. One keyword that PTC lacks makes all arguments `unknown`. */
	function* plainSchemaTools(session, view) {
		for (const server of daemon.plan.servers.values()) {
			if (!view.getsSharedServer(server.mount) || view.serversOnDemand.has(server.mount)) continue;
			for (const tool of server.tools) {
				const isGiven = shared.has(tool.name) && view.admitsTool(server.mount, tool.name) && view.roleAllows(tool.name);
				if (!(tool.plainSchema || tool.outputSchema) || !isGiven) continue;
				const [name, { inputs, register }] = serverTool(session, server, tool, true);
				yield [name, {
					inputs,
					register: () => host.tools.seesShared(session, name) ? register() : void 0
				}];
			}
		}
	}
	function* projectServers(session, view, isPtc) {
		const isReading = RESOURCE_TOOLS.some((name) => sessions.grants.has(session, "tool", name));
		for (const server of view.project.servers.values()) {
			for (const tool of server.tools) if (narrowing.hasTool(session, view, server.mount, tool.name) && view.roleAllows(tool.name)) yield serverTool(session, server, tool, isPtc);
			const hasResources = server.hasResources && (isReading || !view.serversOnDemand.has(server.mount));
			yield* instructionsAndResources(session, {
				...server,
				hasResources
			});
		}
	}
	function* sharedEntries() {
		for (const server of daemon.plan.servers.values()) {
			for (const tool of server.tools) yield serverTool(void 0, server, tool);
			yield* instructionsAndResources(void 0, server);
		}
		if (daemon.plan.features.has("probe-tool")) yield [PROBE_TOOL, {
			inputs: "",
			register: () => addProbeTool(host, daemon)
		}];
	}
	function* sessionEntries(session, facts) {
		const view = sessions.viewOf(session);
		const hidden = narrowing.toolsToHide(session, view, facts);
		if (hidden.length > 0) yield ["a restriction", {
			inputs: hidden,
			register: () => host.tools.hide(session, hidden)
		}];
		if (view.role) {
			const { instructions } = view.role;
			yield ["a persona", {
				inputs: instructions,
				register: () => host.prompt.addPersona(session, instructions)
			}];
		}
		yield* builtinTools(session, view);
		if (facts.isPtc) yield* plainSchemaTools(session, view);
		yield* projectServers(session, view, facts.isPtc);
	}
	/** Skips the slow load while there are no servers, since many harnesses never have any. */
	async function loadSupportFor(servers) {
		if (servers.size > 0) await host.definitions.loadServerSupport();
	}
	const updates = host.requests.prepareEach({
		async wait(session) {
			await sessions.waitForView(session);
			await loadSupportFor(sessions.viewOf(session).project.servers);
			return handovers.waitForFirstMounts();
		},
		updateShared: () => shared.update(new Map(sharedEntries())),
		updateSession: (session, facts) => perSession.of(session).update(new Map(sessionEntries(session, facts))),
		promptFilter: (session) => narrowing.promptFilter(session, sessions.viewOf(session))
	});
	host.whileLoaded(() => daemon.follow(async (changed) => {
		if (!changed.has("servers") && !changed.has("features")) return;
		await loadSupportFor(daemon.plan.servers);
		updates.sharedChanged();
	}));
	host.whileLoaded(() => sessions.onViewChange((session) => updates.planChanged(session)));
	host.whileLoaded(() => sessions.grants.onChange((session, kind) => {
		if (kind === "tool" && sessions.live().includes(session)) updates.updateNow(session);
	}));
	host.sessionEvents.onEnd((session) => daemon.send({
		type: "release",
		session: session.id
	}));
	return (name) => shared.has(name);
}
// frontend/bridge/host/usage.ts
function reportUsage(host, daemon) {
	host.toolEvents.onCallFinished((call, outcome) => {
		if (!call.session || call.signal.aborted) return;
		const item = itemUsedBy(call);
		if (item) daemon.send({
			type: "used",
			session: call.session.id,
			...item,
			...outcome
		});
	});
	host.sessionEvents.onSkillInvoked((session, name) => safely("count a use", () => daemon.send({
		type: "used",
		session,
		kind: "skills",
		name,
		milliseconds: 0,
		failed: false
	})));
}
function itemUsedBy({ name, input }) {
	const argument = (key) => String(input[key]);
	if (name === "skill") return {
		kind: "skills",
		name: argument("name")
	};
	if (name === "persona") return {
		kind: "personas",
		name: argument("persona")
	};
	return name.startsWith("mcp__") ? {
		kind: "tools",
		name
	} : void 0;
}
// frontend/bridge/host/index.ts
/**
* Starts the bridge, our plugin inside the harness. It applies what the daemon decides, and must never take the
* harness down.
*
* This module exports no `inject`, because the repair must run before the services that need it can exist.
*/
var name = "dsh-loadout";
/** Runs when the harness loads the plugin. `config.daemon` is the command line that starts the daemon. */
async function apply(pluginContext, config) {
	try {
		const harness = await openHarness(pluginContext);
		if (!harness) return;
		const home = new Home(harness.home);
		const daemon = new Daemon(home, config?.daemon ?? [], {
			type: "hello",
			protocol: 1,
			profile: harness.profile,
			version: harness.version,
			pid: process.pid,
			environment: process.env
		});
		const board = new NoticeBoard(harness.profile === "web");
		harness.whileLoaded(() => daemon.start());
		harness.whileLoaded(() => issueTokensAtLogin(home));
		await harness.withSessions((sessionHost) => {
			const sessions = new Sessions(sessionHost, daemon, home);
			sessionHost.whileLoaded(() => postPlanNotices(sessions, board));
			runHooks(sessionHost, daemon, sessions, board);
			answerSandboxes(sessionHost, daemon);
			reportUsage(sessionHost, daemon);
			sessionHost.withCatalog((host) => {
				const isOurCommand = provideCommands(host, daemon, sessions);
				reportNativeResources(host, daemon, isOurCommand);
				provideSkills(host, daemon, sessions);
			});
			sessionHost.withTools((host) => {
				const handovers = handOverServers(host, daemon);
				const isOurTool = provideTools(host, daemon, handovers, sessions);
				reportMounts(host, daemon, isOurTool, handovers);
			});
		});
		harness.withDefaultModel((host) => answerCompletions(host, daemon));
		harness.withWorkspaces((host) => reportWorkspaces(host, daemon));
		harness.withWebServer((host) => {
			proxyPage(host, daemon, home);
			serveNotices(host, board);
		});
		await harness.repair();
	} catch (error) {
		warn(`could not start: ${reasonOf(error)}`);
	}
}
export { apply, name };
