import { registerHooks } from "node:module";
import { createHash, randomBytes, randomUUID } from "node:crypto";
import { spawn } from "node:child_process";
import { closeSync, existsSync, mkdirSync, openSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as setTimeout$1 } from "node:timers/promises";
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { request } from "node:http";
import { pipeline } from "node:stream";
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
// frontend/bridge/host/agents.ts
var isSubagent = (agent) => agent.session.header.origin === "subagent";
/** Which session a question is for, and where that session works. */
function placeOf(ctx, agent) {
	const cwd = agent && (ctx.get("workingDirectory")?.get(agent.session) ?? agent.session.header.cwd);
	return {
		session: agent?.id ?? null,
		cwd: cwd ?? null
	};
}
// frontend/bridge/host/safely.ts
/** One unhandled rejection ends the whole harness, so every way into the bridge goes through here. */
/** Stdout is the protocol channel of the SDK profile. */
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
		if (!found || found.version === "0.1.0" || found.pid === this.versionCheckedPid) return;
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
					this.isAutostartOff = false;
					socket.onmessage = (event) => this.listener.received(event.data);
					this.listener.opened(socket, daemon.url);
				};
			});
			clearTimeout(timeout);
		} finally {
			this.current = void 0;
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
var Tables = class {
	skills = /* @__PURE__ */ new Map();
	commands = /* @__PURE__ */ new Map();
	prompts = /* @__PURE__ */ new Map();
	servers = /* @__PURE__ */ new Map();
	features = /* @__PURE__ */ new Map();
	epoch = /* @__PURE__ */ new Map();
	hidden = /* @__PURE__ */ new Map();
	constructor(hidden) {
		for (const name of hidden) this.hidden.set(name, true);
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
/** A wait that gives up, and then resolves with nothing. */
var LONGEST_TIMER_MS = 2 ** 31 - 1;
async function within(milliseconds, work) {
	let timer;
	const timeout = new Promise((resolve) => {
		timer = setTimeout(() => resolve(void 0), Math.min(milliseconds, LONGEST_TIMER_MS));
	});
	return Promise.race([work, timeout]).finally(() => clearTimeout(timer));
}
// frontend/bridge/host/daemon.ts
/** The most that a session waits for a daemon that is starting, restarting or hung. */
var PATIENCE_MS = 5e3;
/** The most that a harness's first request waits for servers whose tools have never been listed. */
var FIRST_LISTING_MS = 15e3;
/** For what the daemon bounds by a server's own timeouts. */
var SLOW_MS = 6e5;
var UNREACHABLE$1 = "dsh-loadout is not running. Start it with `dsh-loadout serve`.";
var Daemon = class {
	hello;
	plan;
	/** Carries out a call that the daemon asks us to make. */
	runTool = async () => null;
	complete = async () => ({ error: "it has none" });
	hasConnected = false;
	link;
	connection;
	listeners = /* @__PURE__ */ new Set();
	calls = /* @__PURE__ */ new Map();
	running = /* @__PURE__ */ new Map();
	lastCall = 0;
	/** Resolves with the first plan of a connection, or when it is clear that none is coming. */
	arrival = Promise.withResolvers();
	/** Listeners hear of changes one at a time, in order. */
	applying = Promise.resolve();
	firstContact;
	firstPlan;
	constructor(home, command, hello) {
		this.hello = hello;
		this.plan = new Tables(home.hidden());
		this.connection = new Connection(home, command, this);
	}
	start() {
		safely("reach the daemon", () => this.connection.run());
		return () => this.connection.end();
	}
	get isConnected() {
		return this.link !== void 0;
	}
	/** A harness waits for a daemon that is starting once, however many things want it. */
	greeted() {
		this.firstContact ??= this.address();
		return this.firstContact;
	}
	/** A harness's first request waits for the plan. No later one does: it has the last plan to go by. */
	ready() {
		this.firstPlan ??= this.greeted().then(async () => {
			const listed = Promise.withResolvers();
			const isPending = () => this.link && [...this.plan.servers.values()].some((server) => server.pending);
			const stop = this.follow(() => isPending() || listed.resolve());
			await within(FIRST_LISTING_MS, listed.promise.then(() => this.applying));
			stop();
		});
		return this.firstPlan;
	}
	/** Where the daemon listens, after waiting for one that is on its way. */
	async address() {
		if (!this.connection.isAutostartOff) await within(PATIENCE_MS, this.arrival.promise);
		return this.link?.url;
	}
	/** `listener` is told which tables changed, at first all of them. A new connection also changes "connection". */
	follow(listener) {
		this.listeners.add(listener);
		this.tell([listener], new Set(TABLES));
		return () => this.listeners.delete(listener);
	}
	/** Rejects with a sentence that is fit for the user and the model. */
	async ask(question, milliseconds = PATIENCE_MS, signal) {
		if (!this.link && !await this.address()) throw new Error(UNREACHABLE$1);
		signal?.throwIfAborted();
		const call = ++this.lastCall;
		const answer = new Promise((resolve) => this.calls.set(call, resolve));
		const abandon = () => this.calls.get(call)?.(void 0);
		signal?.addEventListener("abort", abandon);
		this.link?.socket.send(JSON.stringify({
			...question,
			call
		}));
		const reply = await within(milliseconds, answer);
		signal?.removeEventListener("abort", abandon);
		this.calls.delete(call);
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
		this.link?.socket.send(JSON.stringify(message));
	}
	opened(socket, url) {
		this.link = {
			socket,
			url
		};
		this.hasConnected = true;
		this.awaitPlan();
		this.send(this.hello);
	}
	received(data) {
		safely("use a message from the daemon", async () => {
			const message = JSON.parse(String(data));
			if (message.type === "plan") {
				const changed = this.plan.apply(message);
				if (message.snapshot) changed.add("connection");
				this.tell([...this.listeners], changed);
				this.arrival.resolve();
				await this.applying;
				this.send({
					type: "applied",
					revision: message.revision
				});
			} else if (message.type === "answer") this.calls.get(message.call)?.(message);
			else if (message.type === "run-tool" || message.type === "complete") {
				const controller = new AbortController();
				this.running.set(message.call, controller);
				const { signal } = controller;
				const value = await (message.type === "complete" ? this.complete(message, signal) : this.runTool(message, signal)).finally(() => this.running.delete(message.call));
				this.send({
					type: "answer",
					call: message.call,
					value,
					problem: null
				});
			} else if (message.type === "cancel") this.running.get(message.call)?.abort();
			else if (message.type === "bye" && message.reason === "protocol") {
				warn("the daemon is of another release. Restart the harness to use it.");
				this.connection.markIncompatible();
				this.arrival.resolve();
			} else if (message.type === "bye") this.connection.isAutostartOff = true;
		});
	}
	closed() {
		if (!this.link) return;
		this.link = void 0;
		this.awaitPlan();
		for (const answer of this.calls.values()) answer(void 0);
	}
	unavailable() {
		this.arrival.resolve();
	}
	tell(listeners, changed) {
		for (const listener of listeners) this.applying = this.applying.then(() => this.listeners.has(listener) && listener(changed)).catch((error) => warn(`could not apply the plan: ${reasonOf(error)}`));
	}
	/** Those who are waiting already go on waiting, for the next plan. */
	awaitPlan() {
		const waiting = this.arrival;
		this.arrival = Promise.withResolvers();
		waiting.resolve(this.arrival.promise);
	}
};
// frontend/bridge/host/registrations.ts
function isSame(a, b) {
	if (Array.isArray(a) && Array.isArray(b)) return a.length === b.length && a.every((item, at) => isSame(item, b[at]));
	return a === b || JSON.stringify(a) === JSON.stringify(b);
}
var Registry = class {
	held = /* @__PURE__ */ new Map();
	has(key) {
		return this.held.has(key);
	}
	/** Returns whether anything changed. One that cannot be registered is tried again next time. */
	update(wanted) {
		let hasChanged = false;
		for (const [key, { terms, dispose }] of this.held) {
			const next = wanted.get(key);
			if (next && isSame(next.terms, terms)) continue;
			this.held.delete(key);
			safely(`withdraw ${key}`, dispose);
			hasChanged = true;
		}
		for (const [key, { terms, register }] of wanted) {
			if (this.held.has(key)) continue;
			safely(`register ${key}`, () => {
				const dispose = register();
				if (dispose) this.held.set(key, {
					terms,
					dispose
				});
				hasChanged ||= dispose !== void 0;
			});
		}
		return hasChanged;
	}
};
/** A registry for each session. What is registered through an agent's context would otherwise outlive the bridge. */
var Registries = class {
	held = /* @__PURE__ */ new Map();
	constructor(ctx) {
		ctx.on("agent/disposed", ({ agent }) => void this.held.delete(agent));
		ctx.effect(() => () => {
			for (const registry of this.held.values()) registry.update(/* @__PURE__ */ new Map());
		});
	}
	of(agent) {
		const registry = this.held.get(agent) ?? new Registry();
		this.held.set(agent, registry);
		return registry;
	}
};
// frontend/bridge/host/rendering.ts
var INLINE_MS = 3e4;
async function render(ctx, daemon, { id, input, agent, cwd, milliseconds }) {
	const place = agent ? placeOf(ctx, agent) : {
		session: null,
		cwd: cwd ?? null
	};
	const rendered = await daemon.ask({
		type: "render",
		id,
		input,
		...place
	}, milliseconds);
	let { text } = rendered;
	for (const { mark, script, environment } of rendered.commands) {
		const [shell, policy] = [ctx.get("shell"), ctx.get("sandboxPolicy")];
		if (!agent || !shell || !policy) throw new Error("Its inline commands need a session that has a shell.");
		const sandboxPolicy = policy.resolve({ session: agent.session });
		const { exitCode, timedOut, stdout, stderr } = await (await shell.execute(shell.resolve({
			command: script,
			env: environment,
			workdir: place.cwd ?? void 0,
			timeoutMs: INLINE_MS,
			sandboxPolicy
		}))).result();
		if (exitCode !== 0) {
			const ending = timedOut ? `took more than ${INLINE_MS / 1e3} s` : `exited with ${exitCode}`;
			throw new Error(`An inline command ${ending}: ${stderr.text.trim().slice(-2e3)}`);
		}
		text = text.replace(mark, () => stdout.text.trimEnd());
	}
	return text;
}
// frontend/bridge/host/commands.ts
/** Makes our commands callable: from the slash menu, and in profiles that have none, from the start of a message. */
var MCP_COMMAND = "mcp";
var TYPED_COMMAND = /^\s*\/([a-z][a-z0-9_-]*)(\s.*)?$/s;
/** Returns a test for whether a registered command is one of ours. */
function provideCommands(ctx, daemon, sessions) {
	const registered = new Registry();
	const perSession = new Registries(ctx);
	const expanded = /* @__PURE__ */ new Set();
	let isActive = false;
	const planned = () => [...daemon.plan.commands.values(), ...daemon.plan.prompts.values()];
	const isShared = (view, command) => command.table === "prompts" ? view.shares(command.mount) : view.admitsCommand(command.name);
	const ownOf = (view) => [...[...view.own.commands.values()].filter(({ name }) => view.admitsCommand(name)), ...view.own.prompts.values()];
	/** A server's prompt takes as long as its server does, which the daemon bounds. */
	const expand = (command, agent, input) => render(ctx, daemon, {
		id: command.id,
		input,
		agent,
		milliseconds: command.table === "prompts" ? SLOW_MS : void 0
	});
	const registerMcp = () => ctx.commands.register({
		name: MCP_COMMAND,
		description: "Show, check, call and switch MCP servers",
		input: { hint: "[server] [tools | health | probe | call <tool> [json] | enable | disable]" },
		handler: ({ agent, rawInput }) => daemon.ask({
			type: "slash",
			input: rawInput,
			...placeOf(ctx, agent)
		}, SLOW_MS).then((text) => ({
			kind: "success",
			text
		}), (error) => ({
			kind: "error",
			text: reasonOf(error)
		}))
	});
	const register = (scope, command) => scope.get("commands")?.register({
		name: command.name,
		description: command.description,
		input: { hint: command.hint.trim() || "[text]" },
		async handler({ agent, rawInput }) {
			try {
				const text = await expand(command, agent, rawInput);
				const id = randomUUID();
				expanded.add(id);
				agent.followup({
					id,
					role: "user",
					content: [{
						type: "text",
						text
					}],
					source: { kind: "user" }
				});
				return { kind: "success" };
			} catch (error) {
				return {
					kind: "error",
					text: reasonOf(error)
				};
			}
		}
	});
	function update() {
		if (!isActive) return;
		const taken = new Set(ctx.commands.list(void 0).map(({ name }) => name));
		const isFree = (name) => registered.has(name) || !taken.has(name);
		const wantedIn = (scope, commands) => new Map(commands.filter(({ name }) => isFree(name)).map((command) => [command.name, {
			terms: command,
			register: () => register(scope, command)
		}]));
		const agents = sessions.agents().filter((agent) => !isSubagent(agent));
		const views = agents.map((agent) => sessions.of(agent));
		const { true: common = [], false: contested = [] } = Object.groupBy(planned(), (command) => `${views.every((view) => isShared(view, command))}`);
		const wanted = wantedIn(ctx, common);
		if (isFree(MCP_COMMAND)) wanted.set(MCP_COMMAND, {
			terms: "",
			register: registerMcp
		});
		registered.update(wanted);
		for (const agent of agents) {
			const view = sessions.of(agent);
			perSession.of(agent).update(wantedIn(agent.ctx, [...contested.filter((command) => isShared(view, command)), ...ownOf(view)]));
		}
	}
	async function expandTyped(message, agent) {
		const [first, ...rest] = message.content;
		const [, name, input = ""] = message.source.kind === "user" && !isSubagent(agent) && !expanded.delete(message.id) && first?.text?.match(TYPED_COMMAND) || [];
		const view = sessions.of(agent);
		const command = name && [...ownOf(view), ...planned().filter((other) => isShared(view, other))].find((other) => other.name === name);
		if (!command) return message;
		return {
			...message,
			content: [{
				type: "text",
				text: await expand(command, agent, input)
			}, ...rest]
		};
	}
	ctx.effect(() => daemon.follow((changed) => (changed.has("commands") || changed.has("prompts")) && update()));
	ctx.effect(() => sessions.onChange(update));
	let isDisposed = false;
	ctx.effect(() => () => {
		isDisposed = true;
	});
	safely("register commands", async () => {
		await ctx.loader.await();
		isActive = !isDisposed;
		update();
	});
	ctx.on("agent/pre-step", async ({ agent }, next) => {
		const step = await next();
		if (step.kind !== "enter") return step;
		const messages = step.messages.map((message) => expandTyped(message, agent).catch((error) => {
			warn(`a command was sent as typed: ${reasonOf(error)}`);
			return message;
		}));
		return {
			...step,
			messages: await Promise.all(messages)
		};
	});
	return (name) => registered.has(name);
}
// frontend/bridge/host/completion.ts
var MOST_TOKENS = 8192;
function offerModel(ctx, daemon) {
	daemon.complete = async ({ system, text }, signal) => {
		try {
			const { provider, model } = ctx.agentDefaultModel.currentSelection();
			const hurried = ((await ctx.llm.resolveModelInfo(provider, model)).reasoning?.efforts ?? []).some(({ id }) => id === "off") && { reasoningEffort: "off" };
			const messages = [{
				role: "user",
				content: [{
					type: "text",
					text
				}]
			}];
			let answer = "";
			for await (const chunk of ctx.llm.stream({
				provider,
				model,
				...hurried,
				system,
				maxTokens: MOST_TOKENS,
				signal,
				messages
			})) {
				if (chunk.reason?.failure) return { error: chunk.reason.failure.message };
				if (chunk.type === "text-delta") answer += chunk.text;
			}
			return { text: answer };
		} catch (error) {
			return { error: reasonOf(error) };
		}
	};
}
// frontend/bridge/host/handover.ts
var FIRST_MOUNT_MS = 3e4;
function handOver(ctx, daemon) {
	const mounts = /* @__PURE__ */ new Map();
	/** A name can be mounted again only when its last holder is gone. */
	let leaving = Promise.resolve();
	let changed = () => {};
	let isFirstRequest = true;
	const planned = () => [...daemon.plan.servers.values()].filter((server) => server.handover);
	/** The fiber is in a list because it is thenable, and would otherwise be unwrapped. */
	async function mount({ id, mount: name }) {
		try {
			await leaving;
			const config = await daemon.ask({
				type: "handover",
				id,
				session: null,
				cwd: null
			});
			const fiber = ctx.plugin(await ctx.loader.import("@deepseek-ai/dsh-mcp-client"), config);
			await fiber;
			const held = mounts.get(name);
			if (held) held.isUp = true;
			changed();
			return [fiber];
		} catch (error) {
			warn(`could not hand ${name} to the harness's client: ${reasonOf(error)}`);
			return [];
		}
	}
	ctx.effect(() => daemon.follow(() => {
		for (const [name, { terms, fiber }] of mounts) {
			if (planned().some((server) => server.mount === name && server.handover === terms)) continue;
			mounts.delete(name);
			const gone = fiber.then(([held]) => held?.dispose()).catch((error) => warn(reasonOf(error)));
			leaving = Promise.all([leaving, gone]).then(() => changed());
		}
		for (const server of planned()) if (!mounts.has(server.mount)) mounts.set(server.mount, {
			terms: server.handover ?? "",
			fiber: mount(server),
			isUp: false
		});
	}));
	ctx.tools.guard(({ name }) => {
		const isExcluded = ({ mount: server, denied, allowed }) => denied.includes(name) || allowed !== null && name.startsWith(`mcp__${server}__`) && !allowed.includes(name);
		return planned().some(isExcluded) ? `The tool ${name} is switched off.` : void 0;
	});
	return {
		mounted: () => [...mounts].filter(([, { isUp }]) => isUp).map(([name]) => name),
		async ready() {
			const waiting = isFirstRequest ? [...mounts.values()].filter(({ isUp }) => !isUp) : [];
			isFirstRequest = false;
			await within(FIRST_MOUNT_MS, Promise.all(waiting.map(({ fiber }) => fiber)));
			return waiting.length > 0;
		},
		onChange(listener) {
			changed = listener;
		}
	};
}
// frontend/bridge/host/home.ts
/** The daemon's files, as far as a bridge reads and writes them. */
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
	/** The daemon that says it is running. Only a spent token shows that it is the one listening. */
	daemon() {
		const { url, pid, version } = this.read("daemon.json") ?? {};
		return typeof url === "string" && /^http:\/\/127\.0\.0\.1:\d+$/.test(url) && typeof pid === "number" && typeof version === "string" ? {
			url,
			pid,
			version
		} : void 0;
	}
	/** The harness's own skills that were switched off when the daemon last ran. */
	hidden() {
		const names = this.read("hidden.json");
		return Array.isArray(names) ? names.filter((name) => typeof name === "string") : [];
	}
	/** The tools that a hook checked when the daemon last ran. */
	guarded() {
		const gate = this.read("guarded.json");
		return gate && Array.isArray(gate.names) ? gate : void 0;
	}
	/** Whether any of these sessions had a scope or a preset, or any folder from `cwd` up has a scope file. */
	mayBeNarrowed(sessions, cwd) {
		const hasScope = (folder) => existsSync(join(folder, ".dsh-scope.json"));
		return sessions.some((id) => existsSync(join(this.root, "narrowed", hashOf(id)))) || upwards(cwd).some(hasScope);
	}
	/** The most specific of the rules that were in force when the daemon last ran. */
	defaults(cwd) {
		const rules = this.read("rules.json");
		return upwards(realpathSync(cwd)).map((folder) => rules?.[folder]).find(Boolean);
	}
	issueToken(seconds, terms) {
		const token = randomBytes(32).toString("hex");
		const record = {
			expires: Date.now() / 1e3 + seconds,
			...terms
		};
		this.create();
		writeFileSync(this.entry(token), JSON.stringify(record), { mode: 384 });
		return token;
	}
	isTokenSpent(token) {
		return !existsSync(this.entry(token));
	}
	revokeToken(token) {
		rmSync(this.entry(token), { force: true });
	}
	entry(token) {
		return join(this.root, "clients", hashOf(token));
	}
	read(name) {
		try {
			return JSON.parse(readFileSync(join(this.root, name), "utf8"));
		} catch {
			return;
		}
	}
};
var hashOf = (text) => createHash("sha256").update(text).digest("hex");
var upwards = (folder) => [folder, ...dirname(folder) === folder ? [] : upwards(dirname(folder))];
// frontend/bridge/host/hooks.ts
/** Tells the daemon of each event that a session has a hook for, and carries out the verdict. */
/** The daemon bounds each hook by its own timeout. */
var UNBOUNDED_MS = 2 ** 31;
var MOST_CONTINUATIONS = 8;
var NOTHING = {
	decision: "none",
	reason: "",
	context: "",
	halts: false
};
var textOf = (blocks) => blocks.map(({ text }) => text ?? "").join("\n");
var messageOf = (text) => ({
	id: randomUUID(),
	role: "user",
	content: [{
		type: "text",
		text
	}],
	source: { kind: "dsh-loadout-hook" }
});
function forwardEvents(ctx, daemon, sessions) {
	const turns = /* @__PURE__ */ new WeakMap();
	/** Calls that were let through. The harness also reports a result for one that never ran. */
	const started = /* @__PURE__ */ new WeakSet();
	function turnOf(agent) {
		const turn = turns.get(agent) ?? {
			continuations: 0,
			isHalted: false
		};
		turns.set(agent, turn);
		return turn;
	}
	/** It never rejects. A call that a hook could not check is left to the user. */
	async function tell(agent, event, fields, signal) {
		if (!agent || !sessions.of(agent).hasHook(event, String(fields.tool_name))) return NOTHING;
		try {
			const question = {
				type: "happened",
				event,
				fields,
				...placeOf(ctx, agent)
			};
			const verdict = await daemon.ask(question, UNBOUNDED_MS, signal);
			if (verdict.halts) {
				turnOf(agent).isHalted = true;
				warn(`a ${event} hook ended the turn. ${verdict.reason}`);
			}
			return verdict;
		} catch (error) {
			return {
				...NOTHING,
				decision: "ask",
				reason: `A hook could not check this call. ${reasonOf(error)}`
			};
		}
	}
	const about = ({ name, arguments: input, callId }) => ({
		tool_name: name,
		tool_input: input,
		tool_use_id: callId
	});
	const aboutChild = (agent) => ({
		agent_id: agent.id,
		agent_type: sessions.of(agent).role?.name ?? "general-purpose"
	});
	const pending = /* @__PURE__ */ new WeakMap();
	ctx.on("agent/created", ({ agent, source }) => {
		turnOf(agent).start = source;
	});
	ctx.on("agent/pre-step", async ({ agent, messages, signal }, next) => {
		const turn = turnOf(agent);
		const prompts = messages.filter(({ source }) => source.kind === "user");
		if (prompts.length > 0) Object.assign(turn, {
			continuations: 0,
			isHalted: false
		});
		const verdicts = [];
		const source = turn.start;
		turn.start = void 0;
		if (source) verdicts.push(await (isSubagent(agent) ? tell(agent, "SubagentStart", aboutChild(agent), signal) : tell(agent, "SessionStart", { source }, signal)));
		for (const { content } of isSubagent(agent) ? [] : prompts) {
			const verdict = await tell(agent, "UserPromptSubmit", { prompt: textOf(content) }, signal);
			verdicts.push(verdict);
			if (verdict.decision === "block") warn(`a hook blocked the prompt. ${verdict.reason}`);
			turn.isHalted ||= verdict.decision === "block";
		}
		if (turn.isHalted) {
			turn.isHalted = false;
			return { kind: "reject" };
		}
		const step = await next();
		const contexts = verdicts.flatMap(({ context }) => context ? messageOf(context) : []);
		return step.kind === "enter" && contexts.length > 0 ? {
			...step,
			messages: [...step.messages, ...contexts]
		} : step;
	});
	ctx.on("tools/pre-execute", async (call, next) => {
		const { decision, reason, context, halts } = await tell(call.agent, "PreToolUse", about(call), call.signal);
		if (context) pending.set(call, context);
		if (decision === "block" || halts) return {
			kind: "deny",
			reason: reason || "A hook blocked this call."
		};
		const own = await next();
		return decision === "ask" && own.kind === "allow" ? {
			kind: "ask",
			reason: reason || "A hook asks you first."
		} : own;
	});
	ctx.on("tools/execute", (call, next) => {
		started.add(call);
		return next();
	});
	ctx.on("tools/post-execute", async (call, { isError, content }, next) => {
		const text = textOf(content);
		const fields = {
			...about(call),
			...isError ? { error: text } : { tool_response: {
				stdout: text,
				content: text
			} }
		};
		const { decision, reason, context } = started.has(call) ? await tell(call.agent, isError ? "PostToolUseFailure" : "PostToolUse", fields, call.signal) : NOTHING;
		const own = await next();
		const added = [
			pending.get(call),
			decision === "block" && reason,
			context
		].flatMap((each) => each ? messageOf(each) : []);
		return added.length > 0 ? {
			...own,
			additionalContexts: [...own.additionalContexts ?? [], ...added]
		} : own;
	});
	ctx.on("agent/turn-stopping", async ({ agent, signal }) => {
		const turn = turnOf(agent);
		const fields = {
			stop_hook_active: turn.continuations > 0,
			...isSubagent(agent) && aboutChild(agent)
		};
		const { decision, reason, halts } = await tell(agent, isSubagent(agent) ? "SubagentStop" : "Stop", fields, signal);
		turn.isHalted = false;
		if (decision === "block" && !halts && turn.continuations++ < MOST_CONTINUATIONS) safely("continue a turn", () => agent.steer(messageOf(reason || "A hook asks you to go on.")));
	});
	ctx.on("session/event", (session, { type }) => {
		if (type === "compaction/start") tell(sessions.agents().find((agent) => agent.session === session), "PreCompact", { trigger: "auto" });
	});
}
// frontend/bridge/host/login.ts
/**
* Gives a browser a token of ours at the moment it logs in to the harness.
*
* The harness's own cookie is not enough for us: it is signed with a key that lies in `$DSH_HOME`, where a sandboxed
* model can read it. The address that `dsh web` prints holds a secret that is on no disk, so we go by that instead.
*/
/** As long as the harness's own login lasts by default. */
var LOGIN_SECONDS = 2592e3;
var REQUEST_STARTED = "http.server.request.start";
function joinLogins(home) {
	const onRequest = (event) => safely("join the harness's login", () => {
		const { request, response } = event;
		if (request.url?.startsWith("/?") && request.url.includes("token=")) addCookie(response, home);
	});
	subscribe(REQUEST_STARTED, onRequest);
	return () => unsubscribe(REQUEST_STARTED, onRequest);
}
function tokenOf(request, home) {
	return request.headers.cookie?.match(new RegExp(`(?:^|; *)${cookieName(home)}=([0-9a-f]+)`))?.[1];
}
/** The harness sets its cookie only when the address's secret is right, so its verdict is ours. */
function addCookie(response, home) {
	const writeHead = response.writeHead.bind(response);
	response.writeHead = (status, ...rest) => {
		const headers = rest[0];
		const theirs = headers?.["set-cookie"] ?? response.getHeader("set-cookie");
		if (typeof theirs === "string" && theirs.startsWith("dsh-auth-")) safely("add our cookie", () => {
			const token = home.issueToken(LOGIN_SECONDS, {
				once: false,
				pid: null
			});
			const attributes = `Path=/; Max-Age=${LOGIN_SECONDS}; HttpOnly; SameSite=Strict`;
			const ours = `${cookieName(home)}=${token}; ${attributes}${/; *Secure/i.test(theirs) ? "; Secure" : ""}`;
			rest[0] = {
				...headers,
				"set-cookie": [theirs, ours]
			};
		});
		return writeHead(status, ...rest);
	};
}
/** Cookies ignore ports, and two harnesses on one host may have different homes. */
function cookieName(home) {
	return `dsh-loadout-${createHash("sha256").update(home.root).digest("hex").slice(0, 12)}`;
}
// frontend/bridge/host/reporter.ts
var SETTLE_MS = 100;
/** Returns the function to call when the fact may have changed. `survey` gives nothing while it cannot be sure. */
function reporter(ctx, daemon, survey) {
	let isDue = false;
	let reported = "";
	let isDisposed = false;
	async function report() {
		isDue = false;
		const message = await survey();
		if (!message || isDisposed || JSON.stringify(message) === reported) return;
		reported = JSON.stringify(message);
		daemon.send(message);
	}
	function reportSoon() {
		if (isDisposed || isDue) return;
		isDue = true;
		setTimeout(() => isDisposed || safely("report to the daemon", report), SETTLE_MS).unref();
	}
	ctx.effect(() => daemon.follow((changed) => {
		if (!changed.has("connection")) return;
		reported = "";
		reportSoon();
	}));
	ctx.effect(() => () => {
		isDisposed = true;
	});
	reportSoon();
	return reportSoon;
}
var [ACTIVE, FAILED] = [2, 3];
var EVERY_LEVEL = 3;
var LOG_LINE = /^mcp-client\(([\w-]+)\): (.*)/s;
function reportMounts(ctx, daemon, ours, handovers) {
	/** What has gone wrong with each server since it last worked. The client tells only its log. */
	const log = /* @__PURE__ */ new Map();
	let hadTools = /* @__PURE__ */ new Set();
	const others = () => ctx.tools.schemas().filter(({ name }) => name.startsWith("mcp__") && !ours.has(name));
	function rows() {
		return [...ctx.loader.entries()].flatMap(({ options, disabled, fiber }) => {
			if (options.name !== "@deepseek-ai/dsh-mcp-client" || !(disabled || fiber?.state === ACTIVE || fiber?.state === FAILED)) return [];
			const written = options.config ?? {};
			if (!disabled && fiber?.state === FAILED && !log.has(String(written.serverName))) log.set(String(written.serverName), ["loading failed: the harness rejected this row"]);
			const config = Object.fromEntries(Object.keys(written).map((key) => [key, fiber?.config?.[key] ?? written[key]]));
			return [{
				id: options.id,
				disabled,
				config
			}];
		});
	}
	const reportSoon = reporter(ctx, daemon, async () => {
		const tools = others().map(({ name, description, parameters }) => ({
			name,
			description,
			inputSchema: parameters
		}));
		for (const name of log.keys()) {
			const isNew = (tool) => tool.name.startsWith(`mcp__${name}__`) && !hadTools.has(tool.name);
			if (tools.some(isNew)) log.delete(name);
		}
		hadTools = new Set(tools.map(({ name }) => name));
		const sharesResources = ctx.get("mcpResources") !== void 0;
		return {
			type: "mounts",
			rows: rows(),
			tools,
			log: Object.fromEntries(log),
			handedOver: handovers.mounted(),
			sharesResources
		};
	});
	function note(server, trouble) {
		if (trouble === void 0) log.delete(server);
		else log.set(server, [...log.get(server) ?? [], trouble].slice(-6));
		reportSoon();
	}
	function readLog({ type, args }) {
		const [, server, text = ""] = typeof args[0] === "string" && args[0].match(LOG_LINE) || [];
		if (server && (type === "warn" || type === "error")) note(server, text);
		else if (server && text.startsWith("reconnected")) note(server, void 0);
	}
	function readStatus({ serverName, phase, error }) {
		if (phase === "connected") note(serverName, void 0);
		else if (error) note(serverName, `connection failed: ${error}`);
	}
	ctx.logger.buffer?.forEach(readLog);
	ctx.logger.exporter({
		levels: { default: EVERY_LEVEL },
		export: (message) => safely("read the log", () => readLog(message))
	});
	ctx.get("mcpStatus")?.list().forEach(readStatus);
	ctx.on("mcp/status", (status) => safely("read a server's status", () => readStatus(status)));
	ctx.on("tools/change", reportSoon);
	ctx.on("internal/status", reportSoon, { global: true });
	handovers.onChange(reportSoon);
}
// frontend/bridge/host/skills.ts
var PROVIDER = "dsh-loadout";
/** After every rank that the harness uses, so that nothing of ours displaces a skill that it already has. */
var RANK = 700;
var HIDDEN = {
	modelInvocable: false,
	userInvocable: false
};
var USERS_SOURCES = /* @__PURE__ */ new Set(["user-agents", "user-dsh"]);
function provideSkills(ctx, daemon, sessions) {
	const overlays = /* @__PURE__ */ new Map();
	const textOf = (id, { cwd, scope, agent }) => render(ctx, daemon, {
		id,
		input: null,
		cwd,
		agent: agent ?? sessions.agents().find((each) => each === scope)
	});
	const attach = (agent) => safely("prepare a session's skills", () => {
		if (overlays.has(agent)) return;
		const below = (lookup) => ({
			...lookup,
			agent,
			scope: sessions.presetOf(agent)
		});
		const dispose = agent.ctx.get("skills")?.registerProvider(() => overlay(ctx, daemon, textOf, below, () => sessions.of(agent), (name) => sessions.grants.has(agent, "skill", name)));
		overlays.set(agent, dispose);
	});
	ctx.skills.registerProvider((control) => {
		ctx.effect(() => daemon.follow((changed) => (changed.has("skills") || changed.has("hidden")) && control.invalidate()));
		ctx.effect(() => sessions.onChange((agent, before) => (before.narrowsSkills || sessions.of(agent).narrowsSkills) && control.invalidate()));
		ctx.effect(() => sessions.grants.onChange((_agent, kind) => kind === "skill" && control.invalidate()));
		return {
			name: PROVIDER,
			async list() {
				return {
					candidates: [...daemon.plan.skills.values()].filter((skill) => !skill.native).map(candidateOf),
					complete: true
				};
			},
			get: (candidate, lookup) => load(textOf, candidate, lookup)
		};
	});
	sessions.agents().forEach(attach);
	ctx.on("agent/created", ({ agent }) => attach(agent));
	ctx.on("agent/disposed", ({ agent }) => void overlays.delete(agent));
	ctx.on("system-prompt/assemble", async (_assembly, { agent }, next) => {
		await sessions.ready(agent);
		if (agent) attach(agent);
		return next();
	});
	ctx.effect(() => () => {
		for (const dispose of overlays.values()) safely("release a session's skills", () => dispose?.());
	});
}
function overlay(ctx, daemon, textOf, below, viewNow, isLent) {
	return {
		name: PROVIDER,
		async list(lookup) {
			const users = [...daemon.plan.skills.values()].filter((skill) => skill.native);
			const view = viewNow();
			if (users.length + daemon.plan.hidden.size === 0 && !view.narrowsSkills) return {
				candidates: [],
				complete: true
			};
			const { skills, complete } = await ctx.skills.snapshot(below(lookup));
			const found = new Map(skills.map((skill) => [skill.name, skill]));
			const candidates = /* @__PURE__ */ new Map();
			for (const skill of skills) if ((skill.source.startsWith("project-") ? view.hidden : daemon.plan.hidden).has(skill.name)) candidates.set(skill.name, {
				...adopt(skill),
				invocation: HIDDEN
			});
			for (const planned of users) {
				const skill = found.get(planned.name);
				if (!skill) candidates.set(planned.name, candidateOf(planned));
				else if (USERS_SOURCES.has(skill.source)) candidates.set(planned.name, adopt(skill, planned));
			}
			for (const planned of view.own.skills.values()) if (!found.get(planned.name)?.source.startsWith("project-")) candidates.set(planned.name, candidateOf(planned));
			for (const skill of [...skills.filter(({ name }) => !candidates.has(name)), ...candidates.values()]) {
				if (view.admitsSkill(skill.name) && (!view.skillsOnDemand.has(skill.name) || isLent(skill.name))) continue;
				const invocation = {
					...skill.invocation,
					modelInvocable: false
				};
				candidates.set(skill.name, {
					...candidates.get(skill.name) ?? adopt(skill),
					invocation
				});
			}
			return {
				candidates: [...candidates.values()],
				complete
			};
		},
		async get(candidate, lookup) {
			const { planned, below: isNative } = candidate.locator;
			if (!isNative) return load(textOf, candidate, lookup);
			const content = (planned && await textOf(planned.id, lookup).catch((error) => daemon.isConnected ? failureOf(error) : void 0)) ?? (await ctx.skills.get(candidate.name, below(lookup)))?.content;
			return content === void 0 ? void 0 : {
				...candidate,
				content
			};
		}
	};
}
function adopt(skill, planned) {
	return {
		...skill,
		provider: PROVIDER,
		rank: RANK,
		locator: {
			planned,
			below: true
		}
	};
}
function candidateOf(planned) {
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
			below: false
		}
	};
}
/** A throw here would fail the whole turn of a user who typed the skill's name. */
async function load(textOf, candidate, lookup) {
	return {
		...candidate,
		content: await textOf(candidate.locator.planned?.id ?? "", lookup).catch(failureOf)
	};
}
var failureOf = (error) => `This skill could not be loaded. Tell the user why: ${reasonOf(error)}`;
// frontend/bridge/host/nativeResources.ts
function reportNatives(ctx, daemon, isOurs) {
	const reportSoon = reporter(ctx, daemon, () => survey(ctx, isOurs));
	ctx.on("skills/change", reportSoon);
	ctx.on("commands/change", reportSoon);
}
async function survey(ctx, isOurs) {
	await ctx.loader.await();
	const lease = await ctx.get("agentPresets")?.acquireScope();
	try {
		const { skills, complete } = await ctx.skills.snapshot({ scope: lease?.key });
		if (!complete) return void 0;
		return {
			type: "natives",
			skills: skills.filter((skill) => skill.provider !== PROVIDER).map(({ name, description, source, path, invocation }) => ({
				name,
				description,
				source,
				path: path ?? null,
				...invocation
			})),
			commands: ctx.commands.list(lease?.key).map(({ name }) => name).filter((name) => !isOurs(name))
		};
	} finally {
		await lease?.[Symbol.asyncDispose]();
	}
}
// frontend/bridge/host/proxy.ts
/** Serves the daemon's page on the harness's own origin, behind the harness's login. It lends no rights of its own. */
var PREFIX = "/loadout";
/** The harness's cookie, Host and Origin stay here: the harness has checked them, and they mean nothing further on. */
var FORWARDED = /^(accept|accept-encoding|content-type|content-length|sec-websocket-.+)$/;
var CALLBACK = new RegExp(`^${PREFIX}${API}oauth/callback(/[\\w-]+)?\\?`);
var WAITING_PAGE = `<!doctype html><meta charset="utf-8"><meta http-equiv="refresh" content="2">
<body style="font:14px system-ui;color:gray;text-align:center;padding-top:20vh">
<p>dsh-loadout is not running. Start it with <code>dsh-loadout serve</code>.</p>
<p lang="zh-CN">dsh-loadout 未在运行。请用 <code>dsh-loadout serve</code> 启动。</p>`;
function proxyPage(ctx, daemon, home) {
	const sockets = /* @__PURE__ */ new Set();
	async function open(request$1, more) {
		const address = await daemon.address();
		if (!address) return void 0;
		const token = tokenOf(request$1, home);
		const headers = Object.fromEntries(Object.entries(request$1.headers).filter(([name]) => FORWARDED.test(name)));
		return request(address, {
			method: request$1.method,
			path: request$1.url?.slice(8),
			headers: {
				...headers,
				...more,
				...token && { authorization: `Bearer ${token}` }
			},
			agent: false
		});
	}
	async function serve(request, response) {
		const rejection = request.method === "GET" && CALLBACK.test(request.url ?? "") ? void 0 : ctx.connection.requestRejection(request);
		if (rejection) return void response.writeHead(rejection).end();
		if (!request.url?.startsWith(`${PREFIX}/`)) return void response.writeHead(308, { location: `.${PREFIX}/` }).end();
		const down = () => {
			if (response.headersSent) return void response.destroy();
			response.writeHead(502, { "content-type": "text/html; charset=utf-8" }).end(WAITING_PAGE);
		};
		const upstream = await open(request, {});
		if (!upstream) return down();
		upstream.on("error", down).on("response", (answer) => {
			const { connection: _, ...headers } = answer.headers;
			pipeline(answer, response.writeHead(answer.statusCode ?? 502, headers), () => {});
		});
		request.on("error", () => upstream.destroy()).pipe(upstream);
	}
	async function upgrade(request, socket, head) {
		const refuse = (status = 502) => void socket.end(`HTTP/1.1 ${status} Refused\r\nconnection: close\r\n\r\n`);
		const rejection = ctx.connection.requestRejection(request);
		if (rejection) return refuse(rejection);
		const upstream = await open(request, {
			connection: "upgrade",
			upgrade: "websocket"
		});
		if (!upstream) return refuse();
		upstream.on("error", () => refuse()).on("response", (answer) => refuse(answer.resume().statusCode)).on("upgrade", (answer, tunnel, early) => {
			const headers = Object.entries(answer.headers).map(([name, value]) => `${name}: ${value}\r\n`);
			socket.write(`HTTP/1.1 101 Switching Protocols\r\n${headers.join("")}\r\n`);
			socket.write(early);
			tunnel.write(head);
			sockets.add(socket);
			pipeline(socket, tunnel, socket, () => sockets.delete(socket));
		}).end();
	}
	ctx.effect(() => ctx.webServer.register({
		kind: "prefix",
		path: PREFIX,
		handler: serve
	}));
	ctx.effect(() => ctx.webServer.registerUpgrade({
		path: `${PREFIX}${API}live`,
		handler: upgrade
	}));
	ctx.effect(() => () => {
		for (const socket of sockets) socket.destroy();
	});
}
// frontend/bridge/host/onDemandGrants.ts
var OnDemandGrants = class {
	open = /* @__PURE__ */ new Set();
	listeners = /* @__PURE__ */ new Set();
	has(agent, kind, name) {
		return [...this.open].some((loan) => loan.agent === agent && loan.kind === kind && loan.name === name);
	}
	/** A listener must have applied the change by the time that it returns. */
	onChange(listener) {
		this.listeners.add(listener);
		return () => this.listeners.delete(listener);
	}
	async during(agent, kind, name, work) {
		const loan = {
			agent,
			kind,
			name
		};
		const tell = () => {
			for (const listener of this.listeners) listener(agent, kind);
		};
		this.open.add(loan);
		try {
			tell();
			return await work();
		} finally {
			this.open.delete(loan);
			tell();
		}
	}
};
/** They only lead to other tools, which are checked in their turn. */
var WAYS_TO_TOOLS = [
	"run_code",
	"loadout_find",
	"loadout_use"
];
var View = class {
	admitsSkill;
	admitsCommand;
	admitsServer;
	skillsOnDemand;
	serversOnDemand;
	hidden;
	/** Its project's resources. */
	own = new Tables([]);
	notice;
	narrowsSkills;
	narrowsTools;
	ownTools;
	role;
	hooks;
	tools;
	/** A plan of the wrong shape throws. */
	constructor(plan) {
		this.admitsSkill = testOf(plan.skills);
		this.admitsCommand = testOf(plan.commands);
		this.admitsServer = testOf(plan.servers);
		this.tools = new Map(Object.entries(plan.tools).map(([mount, gate]) => [mount, testOf(gate)]));
		this.hooks = new Map(Object.entries(plan.hooks).map(([event, gate]) => [event, testOf(gate)]));
		this.ownTools = [...plan.ownTools];
		this.role = plan.role;
		this.skillsOnDemand = new Set(plan.skillsOnDemand);
		this.serversOnDemand = new Set(plan.serversOnDemand);
		this.hidden = new Set(plan.hidden);
		this.own.apply({
			type: "plan",
			revision: 0,
			snapshot: true,
			put: plan.own,
			drop: []
		});
		this.notice = String(plan.notice ?? "");
		this.narrowsSkills = narrows(plan.skills) || this.hidden.size + this.own.skills.size + this.skillsOnDemand.size > 0;
		this.narrowsTools = narrows(plan.servers) || this.tools.size + this.own.servers.size + this.serversOnDemand.size > 0;
	}
	hasHook(event, tool) {
		return tool !== "loadout_use" && (this.hooks.get(event)?.(tool) ?? false);
	}
	/** Whether the persona that it plays, if any, may use a tool. */
	roleAllows(tool) {
		const matches = (pattern) => pattern.endsWith("*") ? tool.startsWith(pattern.slice(0, -1)) : tool === pattern;
		const { allow, deny = [] } = this.role?.terms ?? {};
		return WAYS_TO_TOOLS.includes(tool) || (allow?.some(matches) ?? true) && !deny.some(matches);
	}
	admitsTool(mount, name) {
		return this.admitsServer(mount) && (this.tools.get(mount)?.(name) ?? true);
	}
	/** Whether a server that all sessions share reaches this one. A project's server of the same name replaces it. */
	shares(mount) {
		return this.admitsServer(mount) && ![...this.own.servers.values()].some((server) => server.mount === mount);
	}
};
var narrows = ({ only, names }) => only || names.length > 0;
function testOf({ only, names }) {
	const listed = new Set(names);
	return (name) => listed.has(name) === only;
}
var UNREACHABLE = "dsh-loadout is not running, so this session gets none of the skills and servers that its scope or preset governs.";
/** For a session that the daemon has told us nothing about. `guarded` has the tools that a hook might check. */
function guessedView(isShut, guarded, role = null) {
	const gate = {
		only: isShut,
		names: []
	};
	return new View({
		skills: gate,
		commands: gate,
		servers: gate,
		tools: {},
		hidden: [],
		own: [],
		notice: isShut ? UNREACHABLE : null,
		hooks: guarded ? { PreToolUse: guarded } : {},
		ownTools: [],
		role,
		skillsOnDemand: [],
		serversOnDemand: []
	});
}
var EVERYTHING = guessedView(false);
// frontend/bridge/host/personas.ts
/** Starts a child that plays a persona, on a model that the harness really has. */
async function offeredModels(ctx) {
	const llm = ctx.get("llm");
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
async function delegate(ctx, daemon, sessions, input, { agent: parent, signal }) {
	const subagents = ctx.get("subagents");
	if (!subagents || !parent) throw new Error("This harness cannot start a subagent.");
	if (typeof input.prompt !== "string" || !input.prompt.trim()) throw new Error("Give the persona a prompt.");
	const childId = randomUUID();
	const role = await daemon.ask({
		type: "delegate",
		name: String(input.persona),
		child: childId,
		...placeOf(ctx, parent)
	});
	sessions.cast(childId, role);
	const { options, note } = await routed(ctx, role.terms.route);
	const isBackground = input.run_in_background === true;
	const maxDepth = subagents.resolveMaxDepth(void 0);
	const request = {
		parent,
		prompt: [{
			type: "text",
			text: input.prompt
		}],
		...options && { agentOptions: options },
		...maxDepth !== void 0 && { maxDepth }
	};
	const child = await subagents.startActivation({
		provider: "spawn",
		label: role.name,
		childId,
		signal,
		delivery: isBackground ? "parent" : "caller",
		request
	});
	if (isBackground) return `${role.name} is working as the subagent ${childId}. You will be told when it has finished.${note}`;
	try {
		const { output, stopReason } = await child.result;
		return (output.map(({ text }) => text ?? "").join("\n") || `It ended with no answer: ${JSON.stringify(stopReason)}`) + note;
	} finally {
		await child.dispose();
	}
}
/** The harness accepts any model's name, and the request then fails. */
async function routed(ctx, { provider, model, effort }) {
	if (!model && !effort) return { note: "" };
	const models = await offeredModels(ctx);
	const found = models.find((each) => each.id === model && (!provider || each.provider === provider));
	const hasEffort = (found ? [found] : models).some(({ efforts }) => efforts.includes(effort));
	const missing = [model && !found && `the model ${model}`, effort && !hasEffort && `the effort ${effort}`].filter(Boolean);
	return {
		options: found || hasEffort ? {
			...found && {
				provider: found.provider,
				model
			},
			...hasEffort && { reasoningEffort: effort }
		} : void 0,
		note: missing.length > 0 ? `\n\n(The harness lacks ${missing.join(" and ")}, so this session's was used.)` : ""
	};
}
// frontend/bridge/host/workspaceDefaults.ts
function reportPlaces(ctx, daemon) {
	const reportSoon = reporter(ctx, daemon, async () => {
		await ctx.loader.await();
		const agents = await ctx.get("agentPresets")?.list() ?? [];
		const permissions = ctx.get("permissionPresets")?.catalog().options ?? [];
		const choice = (id, name) => ({
			id,
			name: name ?? id
		});
		return {
			type: "places",
			models: await offeredModels(ctx),
			workspaces: ctx.workspaceRegistry.list().map(({ id, path, title }) => ({
				id,
				path,
				title
			})),
			agentPresets: agents.filter(({ broken }) => !broken).map(({ id, name }) => choice(id, name)),
			permissionPresets: permissions.map(({ value, name }) => choice(value, name))
		};
	});
	ctx.on("domain/changed", ({ domain }) => domain === "workspace" && reportSoon());
	ctx.on("permission-presets/catalog-changed", reportSoon);
	ctx.on("internal/status", reportSoon, { global: true });
}
/** Returns the reason for each preset that could not be applied. The other still is. */
async function applyDefaults(ctx, agent, defaults) {
	const failures = {};
	async function attempt(name, apply) {
		try {
			if (name !== null) await apply(name);
		} catch (error) {
			failures[String(name)] = reasonOf(error);
		}
	}
	const agents = ctx.get("agentPresets");
	if (agents && (agent.session.header.agentPreset ?? agents.defaultId) === agents.defaultId) await attempt(defaults.agentPreset, (id) => agents.select(agent, id));
	await attempt(defaults.permissionPreset, (name) => ctx.get("permissionPresets")?.set(agent.session, name));
	return failures;
}
// frontend/bridge/host/sessions.ts
/** A session that has a view to go by waits this long for a daemon that has hung. */
var SHORT_PATIENCE_MS = 1500;
var Sessions = class {
	ctx;
	daemon;
	home;
	presetOf;
	grants = new OnDemandGrants();
	held = /* @__PURE__ */ new Map();
	roles = /* @__PURE__ */ new Map();
	listeners = /* @__PURE__ */ new Set();
	constructor(ctx, daemon, home, 
	/** The scope of a session's agent preset: all that it would have without what is registered for it alone. */
	presetOf) {
		this.ctx = ctx;
		this.daemon = daemon;
		this.home = home;
		this.presetOf = presetOf;
		const greet = (agent, moment) => this.enter(agent, moment, daemon.greeted());
		for (const agent of ctx.agents.list()) greet(agent, "other");
		const listen = () => ctx.on("agent/created", ({ agent, source }) => greet(agent, source === "startup" && !agent.session.header.parentSession ? "new" : "other"));
		let stop = listen();
		ctx.on("session/created", () => {
			stop();
			stop = listen();
		});
		ctx.on("agent/disposed", ({ agent }) => void this.held.delete(agent));
		ctx.on("agent/inbox/claimed", ({ agent, message }) => safely("note a request", () => {
			const held = this.hold(agent);
			held.isDue ||= !held.isLocked || message.source.kind === "user";
		}));
		ctx.on("agent/pre-step", this.reportFirstRequest, { prepend: true });
		ctx.effect(() => daemon.follow((changed) => changed.has("epoch") && Promise.all(this.agents().map((agent) => this.enter(agent, "other")))));
	}
	agents() {
		return [...this.held.keys()];
	}
	of(agent) {
		return (agent && this.held.get(agent)?.view) ?? EVERYTHING;
	}
	/** Its limits then hold even if the daemon goes away before the child asks. */
	cast(child, role) {
		this.roles.set(child, role);
	}
	onChange(listener) {
		this.listeners.add(listener);
		return () => this.listeners.delete(listener);
	}
	/** Every request waits for this. It never rejects. */
	async ready(agent) {
		await this.daemon.ready();
		if (!agent) return;
		const held = this.hold(agent);
		if (held.isDue) {
			held.isDue = false;
			this.enter(agent, "request");
		}
		await held.asking;
	}
	hold(agent) {
		const held = this.held.get(agent) ?? {
			view: EVERYTHING,
			revision: null,
			isLocked: false,
			isDue: false,
			isFirstRequest: false,
			asking: Promise.resolve()
		};
		this.held.set(agent, held);
		return held;
	}
	enter(agent, moment, after) {
		const held = this.hold(agent);
		held.asking = Promise.all([held.asking, after]).then(() => this.ask(agent, held, moment)).catch(async () => {
			if (held.revision === null) this.show(agent, held, this.guess(agent));
			const defaults = moment === "new" && this.home.defaults(agent.session.header.cwd ?? process.cwd());
			for (const [name, reason] of Object.entries(defaults ? await applyDefaults(this.ctx, agent, defaults) : {})) warn(`the workspace's default ${name} could not be applied: ${reason}`);
		}).catch((error) => warn(`could not prepare a session: ${reasonOf(error)}`));
		return held.asking;
	}
	async ask(agent, held, moment) {
		const { daemon } = this;
		if (!daemon.isConnected && (held.revision !== null || !daemon.hasConnected)) throw new Error("the daemon is not running");
		const { cwd = process.cwd(), parentSession = null } = agent.session.header;
		const question = {
			session: agent.id,
			cwd,
			moment,
			parent: parentSession,
			isSubagent: isSubagent(agent)
		};
		const isHurried = held.revision !== null && (held.isLocked || moment === "other");
		const { plan, revision, defaults, isFirst } = await daemon.ask({
			type: "enter",
			...question,
			revision: held.revision
		}, isHurried ? SHORT_PATIENCE_MS : void 0);
		if (plan) this.show(agent, held, new View(plan));
		held.revision = revision;
		held.isLocked ||= moment === "request";
		held.isFirstRequest ||= isFirst;
		if (defaults) daemon.send({
			type: "defaulted",
			rule: defaults.rule,
			failures: await applyDefaults(this.ctx, agent, defaults)
		});
	}
	/** Without the daemon, what may have been off stays off. */
	guess(agent) {
		const { cwd = process.cwd(), parentSession } = agent.session.header;
		const parent = this.agents().find(({ id }) => id === parentSession);
		const role = this.roles.get(agent.id);
		if (parent && !role) return this.of(parent);
		return guessedView(this.home.mayBeNarrowed([agent.id, parentSession ?? agent.id], cwd), this.home.guarded(), role);
	}
	show(agent, held, view) {
		const before = held.view;
		held.view = view;
		if (view === before || !this.held.has(agent)) return;
		if (view.notice && view.notice !== before.notice) warn(view.notice);
		for (const listener of this.listeners) safely("apply a session's plan", () => listener(agent, before));
	}
	reportFirstRequest = async ({ agent }, next) => {
		const step = await next();
		const held = this.held.get(agent);
		if (step.kind !== "enter" || !held?.isFirstRequest) return step;
		held.isFirstRequest = false;
		safely("report a first request", () => {
			const skills = step.messages.flatMap(({ source }) => source.kind === "skill-catalog" && source.entries || []);
			const tools = this.ctx.get("tools")?.schemas(agent).filter(({ name }) => name.startsWith("mcp__")) ?? [];
			const namesOf = (items) => items.map(({ name }) => name);
			this.daemon.send({
				type: "first-request",
				session: agent.id,
				skills: namesOf(skills),
				tools: namesOf(tools)
			});
		});
		return step;
	};
};
// frontend/bridge/host/languageServers.ts
async function askLanguageServer(ctx, daemon, input, { agent, signal }) {
	const sandbox = await sandboxOf(ctx, agent);
	return daemon.ask({
		type: "lsp",
		arguments: input,
		sandbox,
		...placeOf(ctx, agent)
	}, SLOW_MS, signal);
}
/** Where the session's own commands could not be confined, it rejects, as they do. */
async function sandboxOf(ctx, agent) {
	const [sandbox, policy] = [ctx.get("sandbox"), ctx.get("sandboxPolicy")?.resolve({ session: agent?.session })];
	return sandbox && policy && policy.mode !== "danger-full-access" ? (await sandbox.confine([], policy)).argv : [];
}
// frontend/bridge/host/builtinTools.ts
var AS_TEXT = {
	schema: { type: "string" },
	render: (_input, text) => [{
		type: "text",
		text
	}]
};
function ownTool(ctx, daemon, sessions, agent, { name, description, parameters }) {
	if (name === "loadout_use") return {
		name,
		description,
		parameters,
		...using(ctx, daemon, sessions, agent)
	};
	function execute(input, call) {
		if (name === "loadout_find") return daemon.ask({
			type: "find",
			arguments: input,
			...placeOf(ctx, agent)
		}, SLOW_MS, call.signal);
		return name === "lsp" ? askLanguageServer(ctx, daemon, input, call) : delegate(ctx, daemon, sessions, input, call);
	}
	return {
		name,
		description,
		parameters,
		output: AS_TEXT,
		execute,
		isConcurrencySafe: () => true
	};
}
/** The real tool is called through the harness's whole pipeline, so all that would check a direct call checks it. */
function using(ctx, daemon, sessions, agent) {
	const contents = /* @__PURE__ */ new WeakMap();
	async function execute(input, outer) {
		const { callId, rootCallId, token, signal } = outer;
		const question = {
			type: "use",
			arguments: input,
			...placeOf(ctx, agent)
		};
		const answer = await daemon.ask(question, SLOW_MS, signal);
		if (typeof answer === "string") throw new Error(answer);
		const { skill, ...call } = answer;
		const result = await sessions.grants.during(agent, skill ? "skill" : "tool", skill ?? call.name, () => ctx.tools.execute({
			...call,
			callId,
			rootCallId,
			parent: token,
			agent,
			signal
		}));
		for (const context of result.additionalContexts ?? []) outer.deferContext?.(context);
		if (result.isError) throw new Error(result.error?.message);
		contents.set(outer, result.content);
		return result.value;
	}
	function isConcurrencySafe({ name }) {
		return [...sessions.of(agent).own.servers.values(), ...daemon.plan.servers.values()].flatMap(({ tools }) => tools).find((tool) => tool.name === name)?.readOnly ?? true;
	}
	return {
		output: {
			schema: {},
			render: (_input, value) => AS_TEXT.render(_input, JSON.stringify(value))
		},
		execute,
		isConcurrencySafe,
		projectContent: (call) => contents.get(call)
	};
}
function probeTool(daemon) {
	return {
		name: "mcp_probe",
		description: "Start a background check of an MCP server's connection. The result is shown to the user, not to you.",
		parameters: {
			type: "object",
			properties: { server: {
				type: "string",
				description: "The server's name, as in its tools' names."
			} },
			required: ["server"]
		},
		output: AS_TEXT,
		execute: (input) => daemon.ask({
			type: "start-probe",
			name: String(input.server),
			session: null,
			cwd: null
		})
	};
}
// frontend/bridge/host/narrowing.ts
var INSTRUCTIONS = "mcp:";
var RESOURCE_SERVERS = "mcp-resource-servers";
var RESOURCE_TOOLS = [
	"list_mcp_resources",
	"list_mcp_resource_templates",
	"read_mcp_resource"
];
var NAME_LIST = /\[".*"\]/;
var Narrowing = class {
	ctx;
	daemon;
	sessions;
	names;
	constructor(ctx, daemon, sessions) {
		this.ctx = ctx;
		this.daemon = daemon;
		this.sessions = sessions;
		ctx.on("tools/change", () => {
			this.names = void 0;
		});
		ctx.tools.guard(({ name, agent, arguments: input }) => {
			if (!sessions.of(agent).roleAllows(name)) return `Your role does not allow the tool ${name}.`;
			const server = String(input?.server);
			return agent && RESOURCE_TOOLS.includes(name) && !this.hasResources(agent, sessions.of(agent), server) ? `The MCP server "${server}" is not available in this session.` : void 0;
		});
	}
	/** The shared tools to hide. It goes by what is registered now, so a server that connects late is covered too. */
	denied(agent, view, assembly) {
		const inherited = view.role ? this.ctx.tools.schemas(this.sessions.presetOf(agent)).map(({ name }) => name) : [];
		return [.../* @__PURE__ */ new Set([...inherited.filter((name) => !view.roleAllows(name)), ...this.leftOut(agent, view, assembly)])];
	}
	leftOut(agent, view, assembly) {
		if (!view.narrowsTools) return [];
		const denied = [...this.servers()].flatMap(([mount, tools]) => {
			const unwanted = view.shares(mount) ? tools.filter((name) => !this.gives(agent, view, mount, name)) : tools;
			return unwanted.length > 0 && this.isShared(agent, tools) ? unwanted : [];
		});
		if (this.readable(agent, view, assembly).length > 0) return denied;
		const idle = RESOURCE_TOOLS.filter((name) => !this.sessions.grants.has(agent, "tool", name));
		return [...denied, ...idle.filter((name) => this.names?.includes(name))];
	}
	/** Whether the session has this tool of a server at this moment. */
	gives(agent, view, mount, tool) {
		const isHeldBack = view.serversOnDemand.has(mount) && !this.sessions.grants.has(agent, "tool", tool);
		return view.admitsTool(mount, tool) && !isHeldBack;
	}
	readable(agent, view, assembly) {
		return resourceServers(assembly).filter((mount) => !view.serversOnDemand.has(mount) && this.hasResources(agent, view, mount));
	}
	/** Without what the prompt says of servers that the session does not get. */
	prompt(agent, view, whole) {
		const assembly = view.role ? {
			...whole,
			tools: whole.tools.filter(({ name }) => view.roleAllows(name))
		} : whole;
		if (!view.narrowsTools) return assembly;
		const readable = this.readable(agent, view, assembly);
		const sections = assembly.sections.flatMap((section) => {
			if (section.name === RESOURCE_SERVERS) return readable.length > 0 ? {
				...section,
				text: section.text.replace(NAME_LIST, () => JSON.stringify(readable))
			} : [];
			const mount = section.name.slice(4);
			if (!section.name.startsWith(INSTRUCTIONS)) return section;
			return view.serversOnDemand.has(mount) || this.isLeftOut(agent, view, mount) ? [] : section;
		});
		return {
			...assembly,
			sections
		};
	}
	hasResources(agent, view, mount) {
		const own = [...view.own.servers.values()].find((server) => server.mount === mount);
		return own ? own.hasResources : !this.isLeftOut(agent, view, mount);
	}
	isLeftOut(agent, view, mount) {
		const tools = view.admitsServer(mount) ? void 0 : this.servers().get(mount);
		return tools !== void 0 && this.isShared(agent, tools);
	}
	/** A server that belongs to the session's agent preset is left alone, even under a shared one's name. */
	isShared(agent, [tool]) {
		return !tool || this.ctx.tools.get(tool, this.sessions.presetOf(agent)) === this.ctx.tools.get(tool, void 0);
	}
	/** Every server that all sessions share, with its tools. Of `a` and `a__b`, `mcp__a__b__c` is the latter's. */
	servers() {
		this.names ??= this.ctx.tools.schemas().map(({ name }) => name);
		const planned = [...this.daemon.plan.servers.values()];
		const ours = new Map(planned.flatMap(({ mount, tools }) => tools.map(({ name }) => [name, mount])));
		const rows = [...this.ctx.loader.entries()].filter(({ options, disabled }) => options.name === "@deepseek-ai/dsh-mcp-client" && !disabled);
		const mounts = [...planned.map(({ mount }) => mount), ...rows.map(({ fiber }) => String(fiber?.config?.serverName))];
		const servers = new Map(mounts.sort((a, b) => b.length - a.length).map((mount) => [mount, []]));
		for (const name of this.names.filter((each) => each.startsWith("mcp__"))) {
			const mount = ours.get(name) ?? mounts.find((each) => name.startsWith(`mcp__${each}__`)) ?? name.split("__")[1] ?? "";
			if (!servers.get(mount)?.push(name)) servers.set(mount, [name]);
		}
		return servers;
	}
};
function resourceServers({ sections }) {
	return JSON.parse(sections.find(({ name }) => name === RESOURCE_SERVERS)?.text.match(NAME_LIST)?.[0] ?? "[]");
}
// frontend/bridge/host/trials.ts
/** Makes the calls that the user tries out, through the harness's whole pipeline and in no session. */
/** Returns the folder of each trial that is under way, by its call's id. */
function runTrials(ctx, daemon) {
	const folders = /* @__PURE__ */ new Map();
	daemon.runTool = async ({ name, arguments: input, cwd }, signal) => {
		const callId = `trial-${randomUUID()}`;
		folders.set(callId, cwd);
		try {
			const { isError, content, value } = await ctx.tools.execute({
				callId,
				name,
				arguments: input,
				signal
			});
			return {
				isError,
				content,
				value
			};
		} catch (error) {
			return {
				isError: true,
				content: [{
					type: "text",
					text: reasonOf(error)
				}]
			};
		} finally {
			folders.delete(callId);
		}
	};
	return folders;
}
// frontend/bridge/host/tools.ts
/** Beyond a server's own timeouts, so that the daemon's account of a timeout arrives before ours. */
var MARGIN_MS = 5e3;
/** Returns what is registered for every session, keyed by tool name among other things. */
function provideTools(ctx, daemon, handovers, sessions) {
	const shared = new Registry();
	const perSession = new Registries(ctx);
	const narrowing = new Narrowing(ctx, daemon, sessions);
	const trialFolders = runTrials(ctx, daemon);
	let client;
	let changes = 0;
	/** For each session, how many changes there had been when we last had its request assembled again. */
	const assembledAt = /* @__PURE__ */ new WeakMap();
	const assemblies = /* @__PURE__ */ new WeakMap();
	function forward({ id, patienceMs }, method, params, call) {
		const place = call.agent ? placeOf(ctx, call.agent) : {
			session: null,
			cwd: trialFolders.get(call.callId) ?? null
		};
		return daemon.ask({
			type: "forward",
			id,
			method,
			params,
			...place
		}, patienceMs + MARGIN_MS, call.signal);
	}
	function toolIn(scope, server, tool, inputSchema) {
		const { name, rawName, description, outputSchema } = tool;
		const call = (input, execution) => forward(server, "tools/call", {
			name: rawName,
			arguments: input
		}, execution);
		const options = {
			name,
			rawName,
			description,
			inputSchema,
			outputSchema: outputSchema ?? void 0,
			call
		};
		const register = () => client && scope.get("tools")?.register({
			...client.createMcpToolDefinition(ctx, options),
			isConcurrencySafe: () => tool.readOnly
		});
		return [name, {
			terms: [
				server.id,
				server.patienceMs,
				tool,
				inputSchema
			],
			register
		}];
	}
	function sectionIn(scope, name, text, order = ctx.systemPrompt.getSectionOrder("MCP_SERVERS")) {
		return [`the section ${name}`, {
			terms: text,
			register: () => scope.get("systemPrompt")?.section({
				name,
				order,
				interpolate: false,
				text
			})
		}];
	}
	/** An empty section, in a session's scope, covers that of a shared server with the same name. */
	function* besideTools(scope, server) {
		const { id, mount, instructions, hasResources, patienceMs } = server;
		if (instructions || scope !== ctx) yield sectionIn(scope, `mcp:${mount}`, instructions && `### MCP server: ${mount}\n\n${instructions}`);
		if (!hasResources) return;
		const request = ({ method, ...params }, execution) => forward(server, method, params, execution);
		yield [`the resources of ${mount}`, {
			terms: [id, patienceMs],
			register: () => scope.get("mcpResources")?.register(mount, { request })
		}];
	}
	function updateShared() {
		const wanted = new Map([...daemon.plan.servers.values()].flatMap((server) => [...server.tools.map((tool) => toolIn(ctx, server, tool, tool.inputSchema)), ...besideTools(ctx, server)]));
		if (daemon.plan.features.has("probe-tool")) wanted.set("mcp_probe", {
			terms: "",
			register: () => ctx.tools.register(probeTool(daemon))
		});
		if (shared.update(wanted)) changes++;
	}
	function* ownTools(agent, view) {
		for (const tool of view.ownTools) {
			const { name, guide, onDemand } = tool;
			const isTaken = ctx.tools.get(name, sessions.presetOf(agent));
			if (!view.roleAllows(name) || isTaken || onDemand && !sessions.grants.has(agent, "tool", name)) continue;
			const register = () => agent.ctx.get("tools")?.register(ownTool(ctx, daemon, sessions, agent, tool));
			yield [name, {
				terms: tool.description,
				register
			}];
			if (guide) yield sectionIn(agent.ctx, `dsh-loadout:${name}`, guide);
		}
	}
	/** One keyword that PTC does not know would turn all of a tool's arguments into `unknown`. */
	function* plainerTools(agent, view) {
		for (const server of daemon.plan.servers.values()) {
			if (!view.shares(server.mount) || view.serversOnDemand.has(server.mount)) continue;
			for (const tool of server.tools) {
				const isGiven = shared.has(tool.name) && view.admitsTool(server.mount, tool.name) && view.roleAllows(tool.name);
				if (!tool.plainSchema || !isGiven) continue;
				const [name, { terms, register }] = toolIn(agent.ctx, server, tool, tool.plainSchema);
				const isVisible = () => ctx.tools.get(name, agent) === ctx.tools.get(name, void 0);
				yield [name, {
					terms,
					register: () => isVisible() ? register() : void 0
				}];
			}
		}
	}
	function* projectServers(agent, view, isPtc) {
		const isReading = RESOURCE_TOOLS.some((name) => sessions.grants.has(agent, "tool", name));
		for (const server of view.own.servers.values()) {
			for (const tool of server.tools) if (narrowing.gives(agent, view, server.mount, tool.name) && view.roleAllows(tool.name)) yield toolIn(agent.ctx, server, tool, isPtc && tool.plainSchema || tool.inputSchema);
			const hasResources = server.hasResources && (isReading || !view.serversOnDemand.has(server.mount));
			yield* besideTools(agent.ctx, {
				...server,
				hasResources
			});
		}
	}
	/** Returns whether anything changed. */
	function updateSession(agent, assembly) {
		assemblies.set(agent, assembly);
		const view = sessions.of(agent);
		const deny = narrowing.denied(agent, view, assembly);
		const isPtc = ctx.tools.modeFor(agent) !== "native";
		const wanted = [];
		if (deny.length > 0) wanted.push(["a restriction", {
			terms: deny,
			register: () => agent.ctx.get("tools")?.restrict({ deny })
		}]);
		if (view.notice) wanted.push(sectionIn(agent.ctx, "dsh-loadout:notice", `Tell the user, once: ${view.notice}`));
		if (view.role) wanted.push(sectionIn(agent.ctx, "deployment:persona-prefix", view.role.instructions, 0));
		const tools = [
			...ownTools(agent, view),
			...isPtc ? plainerTools(agent, view) : [],
			...projectServers(agent, view, isPtc)
		];
		return perSession.of(agent).update(new Map([...wanted, ...tools]));
	}
	/** It is slow to load, and a harness with no servers never needs it. */
	async function loadClientFor(servers) {
		if (servers.size > 0) client ??= await ctx.loader.import("@deepseek-ai/dsh-mcp-client");
	}
	ctx.effect(() => daemon.follow(async (changed) => {
		if (!changed.has("servers") && !changed.has("features")) return;
		await loadClientFor(daemon.plan.servers);
		updateShared();
	}));
	ctx.effect(() => sessions.grants.onChange((agent, kind) => {
		const assembly = assemblies.get(agent);
		if (assembly && kind === "tool" && sessions.agents().includes(agent)) updateSession(agent, assembly);
	}));
	ctx.on("system-prompt/assemble", async (assembly, context, next) => {
		const { agent } = context;
		await sessions.ready(agent);
		await loadClientFor(sessions.of(agent).own.servers);
		const hasWaited = await handovers.ready();
		updateShared();
		const hasChanged = agent && updateSession(agent, assembly);
		if (hasWaited || hasChanged || changes !== (assembledAt.get(agent ?? ctx) ?? 0)) {
			assembledAt.set(agent ?? ctx, changes);
			return ctx.systemPrompt.assemble(context);
		}
		return agent ? narrowing.prompt(agent, sessions.of(agent), await next()) : next();
	}, { prepend: true });
	ctx.on("agent/disposed", ({ agent }) => daemon.send({
		type: "release",
		session: agent.id
	}));
	return shared;
}
// frontend/bridge/host/usage.ts
function reportUsage(ctx, daemon) {
	ctx.on("tools/execute", async ({ agent, name, arguments: input, signal }, next) => {
		const start = performance.now();
		const result = await next();
		safely("count a use", () => {
			const kind = name === "skill" ? "skills" : name === "persona" ? "personas" : name.startsWith("mcp__") && "tools";
			if (!agent || !kind || signal.aborted || result.isError && !ctx.get("tools")?.get(name, agent)) return;
			const { name: skill, persona } = input;
			const used = String({
				skills: skill,
				personas: persona,
				tools: name
			}[kind]);
			const milliseconds = performance.now() - start;
			daemon.send({
				type: "used",
				session: agent.id,
				kind,
				name: used,
				milliseconds,
				failed: result.isError
			});
		});
		return result;
	});
	ctx.on("session/event", ({ id }, { type, data }) => {
		const source = type === "user/message" ? data?.source : void 0;
		if (source?.kind !== "skill-invocation") return;
		safely("count a use", () => daemon.send({
			type: "used",
			session: id,
			kind: "skills",
			name: String(source.name),
			milliseconds: 0,
			failed: false
		}));
	});
}
// frontend/bridge/host/index.ts
/**
* The bridge: our plugin inside the harness. It applies what the daemon decides and must never take the harness down.
*
* It exports no `inject`, because the repair must run before the services that need it can exist.
*/
var name = "dsh-loadout";
/** `config.daemon` is the command line that starts the daemon. */
async function apply(ctx, config) {
	try {
		const version = (await ctx.get("loader")?.import("@deepseek-ai/dsh-app-boot"))?.getDshRuntimeVersion?.() ?? "0";
		if (version.split("-")[0] !== "0.2.1") return warn(`doing nothing: it needs dsh 0.2.1, and this is ${version}.`);
		const profile = ctx.get("profileContext");
		if (!profile) return;
		const home = new Home(profile.home);
		const environment = process.env;
		const hello = {
			type: "hello",
			protocol: 1,
			profile: profile.name,
			version,
			pid: process.pid,
			environment
		};
		const daemon = new Daemon(home, config?.daemon ?? [], hello);
		ctx.effect(() => daemon.start());
		ctx.effect(() => joinLogins(home));
		const { scopeParentOf } = await ctx.get("loader")?.import("@deepseek-ai/dsh-scope") ?? {};
		ctx.inject(["agents"], (withAgents) => {
			const sessions = new Sessions(withAgents, daemon, home, (agent) => scopeParentOf?.(agent));
			forwardEvents(withAgents, daemon, sessions);
			reportUsage(withAgents, daemon);
			withAgents.inject([
				"skills",
				"commands",
				"loader"
			], (ready) => {
				reportNatives(ready, daemon, provideCommands(ready, daemon, sessions));
				provideSkills(ready, daemon, sessions);
			});
			withAgents.inject([
				"tools",
				"systemPrompt",
				"loader"
			], (ready) => {
				const handovers = handOver(ready, daemon);
				reportMounts(ready, daemon, provideTools(ready, daemon, handovers, sessions), handovers);
			});
		});
		ctx.inject(["llm", "agentDefaultModel"], (ready) => offerModel(ready, daemon));
		ctx.inject(["workspaceRegistry", "loader"], (ready) => reportPlaces(ready, daemon));
		ctx.inject(["webServer", "connection"], (ready) => proxyPage(ready, daemon, home));
		await repairPage(ctx, version);
	} catch (error) {
		warn(`could not start: ${reasonOf(error)}`);
	}
}
export { apply, name };
