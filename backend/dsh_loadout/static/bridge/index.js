import { createHash, randomBytes, randomUUID } from "node:crypto";
import { registerHooks } from "node:module";
import { spawn } from "node:child_process";
import { closeSync, existsSync, mkdirSync, openSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as setTimeout$1 } from "node:timers/promises";
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { request } from "node:http";
import { pipeline } from "node:stream";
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
				return message;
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
	if (isInherited && inherited) return [{
		...inherited,
		provider: PROVIDER,
		rank: RANK,
		invocation,
		locator: {
			planned,
			isInherited
		}
	}];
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
var Presets = class {
	ctx;
	handles;
	constructor(ctx, handles) {
		this.ctx = ctx;
		this.handles = handles;
	}
	/** Replaces only the default preset: any other is one that whoever made the session asked for. */
	async replaceDefaultAgentPreset(session, id) {
		const [presets, agent] = [this.ctx.get("agentPresets"), this.handles.agent(session)];
		if (presets && (agent.session.header.agentPreset ?? presets.defaultId) === presets.defaultId) await presets.select(agent, id);
	}
	async setPermissionPreset(session, name) {
		await this.ctx.get("permissionPresets")?.set(this.handles.agent(session).session, name);
	}
};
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
			call: (input, execution) => run(input, this.handles.call(execution))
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
			return objection && decision.kind === "allow" ? objection : decision;
		});
	}
	/** Shows the model the texts from `review` beside each call's result. A call that never ran has no `result`. */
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
			const added = (await review(this.handles.call(execution), result)).map(hookMessage);
			const reviewed = await next();
			if (added.length === 0) return reviewed;
			return {
				...reviewed,
				additionalContexts: [...reviewed.additionalContexts ?? [], ...added]
			};
		});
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
	addSocketRoute({ path, serve, refuse }) {
		const { ctx } = this;
		async function handler(request, socket, head) {
			const rejection = ctx.connection.requestRejection(request);
			return rejection ? refuse(socket, rejection) : serve(request, socket, head);
		}
		ctx.effect(() => ctx.webServer.registerUpgrade({
			path,
			handler
		}));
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
// frontend/bridge/host/daemon.ts
/** A session waits at most this long for a daemon that is starting, restarting or hung. */
var DEFAULT_TIMEOUT_MS = 5e3;
/** A harness's first request waits at most this long for servers whose tools have never been listed. */
var FIRST_LISTING_MS = 15e3;
/** Applies to questions that the daemon already bounds by a server's timeouts. */
var LONG_TIMEOUT_MS = 6e5;
var UNREACHABLE$1 = "dsh-loadout is not running. Start it with `dsh-loadout serve`.";
var Daemon = class {
	hello;
	plan;
	/** Carries out a call that the daemon asks us to make. */
	onRunTool = async () => null;
	/** Carries out the daemon's request to the default model. */
	onComplete = async () => ({ error: "it has none" });
	/** Tells the daemon how to confine a hook or a server. */
	onSandbox = async () => ({ error: "the harness is still starting" });
	hasConnected = false;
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
	/** Returns where the daemon listens, after waiting for one that is on its way. */
	async waitForAddress() {
		if (!this.connection.isAutostartOff) await withTimeout(DEFAULT_TIMEOUT_MS, this.planArrival.promise);
		return this.current?.url;
	}
	/** Tells `listener` which tables changed, at first all of them. A new connection also changes "connection". */
	follow(listener) {
		this.listeners.add(listener);
		this.notify([listener], new Set(TABLES));
		return () => this.listeners.delete(listener);
	}
	/** Asks the daemon a question. A rejection's message is a sentence that is fit for the user and the model. */
	async ask(question, timeoutMs = DEFAULT_TIMEOUT_MS, signal) {
		if (!this.current && !await this.waitForAddress()) throw new Error(UNREACHABLE$1);
		signal?.throwIfAborted();
		const call = ++this.lastCall;
		const answer = new Promise((resolve) => this.awaitedAnswers.set(call, resolve));
		const abandon = () => this.awaitedAnswers.get(call)?.(void 0);
		signal?.addEventListener("abort", abandon);
		this.current?.socket.send(JSON.stringify({
			...question,
			call
		}));
		const reply = await withTimeout(timeoutMs, answer);
		signal?.removeEventListener("abort", abandon);
		this.awaitedAnswers.delete(call);
		if (!reply) this.send({
			type: "cancel",
			call
		});
		signal?.throwIfAborted();
		if (reply && !reply.problem) return reply.value;
		const { problem } = reply ?? {};
		throw new Error(problem ? `${problem.location}: ${problem.message} ${problem.hint}` : UNREACHABLE$1);
	}
	send(message) {
		this.current?.socket.send(JSON.stringify(message));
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
			else if (message.type === "run-tool" || message.type === "complete" || message.type === "sandbox") {
				const controller = new AbortController();
				this.runningRequests.set(message.call, controller);
				const value = await this.carryOut(message, controller.signal).finally(() => this.runningRequests.delete(message.call));
				this.send({
					type: "answer",
					call: message.call,
					value,
					problem: null
				});
			} else if (message.type === "cancel") this.runningRequests.get(message.call)?.abort();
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
		this.expectNewPlan();
		for (const answer of this.awaitedAnswers.values()) answer(void 0);
	}
	unavailable() {
		this.planArrival.resolve();
	}
	carryOut(request, signal) {
		if (request.type === "sandbox") return this.onSandbox(request, signal);
		return request.type === "complete" ? this.onComplete(request, signal) : this.onRunTool(request, signal);
	}
	notify(listeners, changed) {
		for (const listener of listeners) this.applying = this.applying.then(() => this.listeners.has(listener) && listener(changed)).catch((error) => warn(`could not apply the plan: ${reasonOf(error)}`));
	}
	/** Starts the wait for a new plan. Whoever is already waiting goes on waiting, for that plan. */
	expectNewPlan() {
		const waiting = this.planArrival;
		this.planArrival = Promise.withResolvers();
		waiting.resolve(this.planArrival.promise);
	}
};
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
// frontend/bridge/host/sessionFields.ts
/** Returns the fields that every question has: the session's id, and the folder in which it works now. */
function sessionFields(session) {
	return {
		session: session?.id ?? null,
		cwd: session?.currentCwd() ?? null
	};
}
// frontend/bridge/host/rendering.ts
var INLINE_TIMEOUT_MS = 3e4;
async function render(host, daemon, { id, input, session, cwd, timeoutMs }) {
	const caller = session ? sessionFields(session) : {
		session: null,
		cwd: cwd ?? null
	};
	const rendered = await daemon.ask({
		type: "render",
		id,
		input,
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
	return text;
}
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
	host.commands.expandTyped(async (session, text) => {
		const [, name, input = ""] = text.match(TYPED_COMMAND) ?? [];
		if (!name || session.isSubagent) return void 0;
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
	/** Returns the tools that a hook checked when the daemon last ran. */
	guardedTools() {
		const filter = this.readJson("guarded.json");
		return filter && Array.isArray(filter.names) ? filter : void 0;
	}
	/** Says whether any of these sessions had a scope or a preset, or any folder from `cwd` up has a scope file. */
	mayBeNarrowed(sessions, cwd) {
		const hasScope = (folder) => existsSync(join(folder, ".dsh-scope.json"));
		return sessions.some((id) => existsSync(join(this.root, "narrowed", hashOf(id)))) || ancestorsOf(cwd).some(hasScope);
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
// frontend/bridge/host/hooks.ts
/** We set no limit, because the daemon bounds each hook by that hook's timeout. */
var UNBOUNDED_MS = 2 ** 31;
var MAX_CONTINUATIONS = 8;
var NO_VERDICT = {
	decision: "none",
	reason: "",
	context: "",
	halts: false
};
function runHooks(host, daemon, sessions) {
	const turns = /* @__PURE__ */ new WeakMap();
	/** Holds the context from each call's PreToolUse hooks until there is a result to show it beside. */
	const pendingContexts = /* @__PURE__ */ new WeakMap();
	function turnOf(session) {
		const turn = turns.get(session) ?? {
			continuations: 0,
			isHalted: false
		};
		turns.set(session, turn);
		return turn;
	}
	/** Has the daemon run an event's hooks, and never rejects. A call that they could not check is left to the user. */
	async function verdictOn(session, event, fields, signal) {
		if (!session || !sessions.viewOf(session).hasHook(event, String(fields.tool_name))) return NO_VERDICT;
		try {
			const question = {
				type: "happened",
				event,
				fields,
				...sessionFields(session)
			};
			const verdict = await daemon.ask(question, UNBOUNDED_MS, signal);
			if (verdict.halts) {
				turnOf(session).isHalted = true;
				warn(`a ${event} hook ended the turn. ${verdict.reason}`);
			}
			return verdict;
		} catch (error) {
			return {
				...NO_VERDICT,
				decision: "ask",
				reason: `A hook could not check this call. ${reasonOf(error)}`
			};
		}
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
	host.sessionEvents.onOpen((session, source) => {
		turnOf(session).startSource = source;
	});
	host.turns.checkSteps(async (session, prompts, signal) => {
		const turn = turnOf(session);
		if (prompts.length > 0) Object.assign(turn, {
			continuations: 0,
			isHalted: false
		});
		const verdicts = [];
		const source = turn.startSource;
		turn.startSource = void 0;
		if (source) verdicts.push(await (session.isSubagent ? verdictOn(session, "SubagentStart", subagentFields(session), signal) : verdictOn(session, "SessionStart", { source }, signal)));
		for (const prompt of session.isSubagent ? [] : prompts) {
			const verdict = await verdictOn(session, "UserPromptSubmit", { prompt }, signal);
			verdicts.push(verdict);
			if (verdict.decision === "block") warn(`a hook blocked the prompt. ${verdict.reason}`);
			turn.isHalted ||= verdict.decision === "block";
		}
		if (!turn.isHalted) return { contexts: verdicts.flatMap(({ context }) => context || []) };
		turn.isHalted = false;
		return "reject";
	});
	host.toolEvents.checkCalls(async (call) => {
		const { decision, reason, context, halts } = await verdictOn(call.session, "PreToolUse", callFields(call), call.signal);
		if (context) pendingContexts.set(call, context);
		if (decision === "block" || halts) return {
			kind: "deny",
			reason: reason || "A hook blocked this call."
		};
		return decision === "ask" ? {
			kind: "ask",
			reason: reason || "A hook asks you first."
		} : void 0;
	});
	function verdictOnResult(call, { isError, text }) {
		const outcome = isError ? { error: text } : { tool_response: {
			stdout: text,
			content: text
		} };
		const event = isError ? "PostToolUseFailure" : "PostToolUse";
		return verdictOn(call.session, event, {
			...callFields(call),
			...outcome
		}, call.signal);
	}
	host.toolEvents.reviewResults(async (call, result) => {
		const { decision, reason, context } = result ? await verdictOnResult(call, result) : NO_VERDICT;
		return [
			pendingContexts.get(call),
			decision === "block" && reason,
			context
		].flatMap((text) => text || []);
	});
	host.turns.checkStops(async (session, signal) => {
		const turn = turnOf(session);
		const fields = {
			stop_hook_active: turn.continuations > 0,
			...session.isSubagent && subagentFields(session)
		};
		const { decision, reason, halts } = await verdictOn(session, session.isSubagent ? "SubagentStop" : "Stop", fields, signal);
		turn.isHalted = false;
		return decision === "block" && !halts && turn.continuations++ < MAX_CONTINUATIONS ? reason || "A hook asks you to go on." : void 0;
	});
	host.sessionEvents.onCompaction((session) => void verdictOn(session, "PreCompact", { trigger: "auto" }));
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
		return request(address, {
			method: request$1.method,
			path: request$1.url?.slice(8),
			headers: {
				...headers,
				...extraHeaders,
				...token && { authorization: `Bearer ${token}` }
			},
			agent: false
		});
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
		serve: upgrade,
		refuse: refuseUpgrade
	});
	host.onUnload(() => {
		for (const socket of sockets) socket.destroy();
	});
}
function refuseUpgrade(socket, status = 502) {
	socket.end(`HTTP/1.1 ${status} Refused\r\nconnection: close\r\n\r\n`);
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
	notice;
	narrowsSkills;
	narrowsTools;
	builtinTools;
	role;
	hooks;
	tools;
	/** Throws if the plan has the wrong shape. */
	constructor(plan) {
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
		this.notice = String(plan.notice ?? "");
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
var UNREACHABLE = "dsh-loadout is not running, so this session gets none of the skills and servers that its scope or preset governs.";
/** Makes a view for a session that the daemon has said nothing about. `guarded` has the tools that hooks may check. */
function fallbackView(admitsNothing, guarded, role = null) {
	const filter = {
		only: admitsNothing,
		names: []
	};
	return new View({
		skills: filter,
		commands: filter,
		servers: filter,
		tools: {},
		hidden: [],
		own: [],
		notice: admitsNothing ? UNREACHABLE : null,
		hooks: guarded ? { PreToolUse: guarded } : {},
		ownTools: [],
		role,
		skillsOnDemand: [],
		serversOnDemand: []
	});
}
var UNRESTRICTED = fallbackView(false);
// frontend/bridge/host/workspaceDefaults.ts
function reportWorkspaces(host, daemon) {
	const reportSoon = createReporter(host, daemon, async () => ({
		type: "places",
		...await host.workspaces.list(),
		models: await host.models.list()
	}));
	host.workspaces.onChange(reportSoon);
}
/** Returns the reason for each preset that could not be applied. A failure of one does not stop the other. */
async function applyDefaults({ presets }, session, defaults) {
	const failures = {};
	async function attempt(name, apply) {
		try {
			if (name !== null) await apply(name);
		} catch (error) {
			failures[String(name)] = reasonOf(error);
		}
	}
	await attempt(defaults.agentPreset, (id) => presets.replaceDefaultAgentPreset(session, id));
	await attempt(defaults.permissionPreset, (name) => presets.setPermissionPreset(session, name));
	return failures;
}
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
	constructor(host, daemon, home) {
		this.host = host;
		this.daemon = daemon;
		this.home = home;
		const setUp = (session, isNew) => this.refresh(session, isNew ? "new" : "other", daemon.waitForStartup());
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
		state.refreshing = Promise.all([state.refreshing, after]).then(() => this.fetchPlan(session, state, moment)).catch(() => this.fallBack(session, state, moment)).catch((error) => warn(`could not prepare a session: ${reasonOf(error)}`));
		return state.refreshing;
	}
	async fetchPlan(session, state, moment) {
		const { daemon } = this;
		if (!daemon.isConnected && (state.revision !== null || !daemon.hasConnected)) throw new Error("the daemon is not running");
		const { id, initialCwd: cwd = process.cwd(), parentId: parent = null, isSubagent } = session;
		const canDoWithout = state.revision !== null && (state.isLocked || moment === "other");
		const { plan, revision, defaults, isFirst } = await daemon.ask({
			type: "enter",
			session: id,
			cwd,
			moment,
			parent,
			isSubagent,
			revision: state.revision
		}, canDoWithout ? SHORT_TIMEOUT_MS : void 0);
		if (plan) this.setView(session, state, new View(plan));
		state.revision = revision;
		state.isLocked ||= moment === "request";
		state.isFirstRequest ||= isFirst;
		if (!defaults) return;
		daemon.send({
			type: "defaulted",
			rule: defaults.rule,
			failures: await applyDefaults(this.host, session, defaults)
		});
	}
	/** Prepares a session from the files that the daemon left behind. */
	async fallBack(session, state, moment) {
		if (state.revision === null) this.setView(session, state, this.viewWithoutDaemon(session));
		const defaults = moment === "new" && this.home.workspaceDefaults(session.initialCwd ?? process.cwd());
		if (!defaults) return;
		for (const [name, reason] of Object.entries(await applyDefaults(this.host, session, defaults))) warn(`the workspace's default ${name} could not be applied: ${reason}`);
	}
	/** Returns a view in which whatever may have been switched off stays off. */
	viewWithoutDaemon({ id, parentId, initialCwd = process.cwd() }) {
		const parent = this.live().find((other) => other.id === parentId);
		const role = this.roles.get(id);
		if (parent && !role) return this.viewOf(parent);
		return fallbackView(this.home.mayBeNarrowed([id, parentId ?? id], initialCwd), this.home.guardedTools(), role);
	}
	setView(session, state, view) {
		const before = state.view;
		state.view = view;
		if (view === before || !this.states.has(session)) return;
		if (view.notice && view.notice !== before.notice) warn(view.notice);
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
var SWITCHED_OFF = {
	modelInvocable: false,
	userInvocable: false
};
function provideSkills(host, daemon, sessions) {
	const renderSkill = (id, requester) => render(host, daemon, {
		id,
		input: null,
		...requester
	});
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
	function serverTool(session, server, tool, isPtc = false) {
		const inputSchema = isPtc && tool.plainSchema || tool.inputSchema;
		const register = () => host.definitions.addServerTool(session, {
			...tool,
			inputSchema
		}, (input, call) => forward(server, "tools/call", {
			name: tool.rawName,
			arguments: input
		}, call));
		return [tool.name, {
			inputs: [
				server.id,
				server.patienceMs,
				tool,
				inputSchema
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
				if (!tool.plainSchema || !isGiven) continue;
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
		if (view.notice) yield note(session, "notice", `Tell the user, once: ${view.notice}`);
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
		harness.whileLoaded(() => daemon.start());
		harness.whileLoaded(() => issueTokensAtLogin(home));
		await harness.withSessions((sessionHost) => {
			const sessions = new Sessions(sessionHost, daemon, home);
			runHooks(sessionHost, daemon, sessions);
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
		harness.withWebServer((host) => proxyPage(host, daemon, home));
		await harness.repair();
	} catch (error) {
		warn(`could not start: ${reasonOf(error)}`);
	}
}
export { apply, name };
