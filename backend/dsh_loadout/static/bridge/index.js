import { createHash, randomBytes, randomUUID } from "node:crypto";
import { spawn } from "node:child_process";
import { closeSync, existsSync, mkdirSync, openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as setTimeout$1 } from "node:timers/promises";
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { request } from "node:http";
import { pipeline } from "node:stream";
import { registerHooks } from "node:module";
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
// frontend/bridge/host/commands.ts
/** Makes our commands callable: from the slash menu, and in profiles that have none, from the start of a message. */
var TYPED_COMMAND = /^\s*\/([a-z][a-z0-9_-]*)(\s.*)?$/s;
/** Returns a test for whether a registered command is one of ours. */
function provideCommands(ctx, daemon) {
	const registered = /* @__PURE__ */ new Map();
	const expanded = /* @__PURE__ */ new Set();
	let isActive = false;
	const expand = (command, agent, input) => daemon.render(command.id, ctx.get("workingDirectory")?.get(agent.session) ?? agent.session.header.cwd, input);
	const register = (command) => ctx.commands.register({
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
		for (const [name, { command, dispose }] of registered) {
			if (daemon.plan.commands.get(command.id) === command) continue;
			registered.delete(name);
			dispose();
		}
		const taken = new Set(ctx.commands.list(void 0).map(({ name }) => name));
		for (const command of daemon.plan.commands.values()) {
			if (taken.has(command.name)) continue;
			safely(`register /${command.name}`, () => registered.set(command.name, {
				command,
				dispose: register(command)
			}));
		}
	}
	async function expandTyped(message, agent) {
		const [first, ...rest] = message.content;
		const [, name, input = ""] = message.source.kind === "user" && agent.session.header.origin !== "subagent" && !expanded.delete(message.id) && first?.text?.match(TYPED_COMMAND) || [];
		const command = name && [...daemon.plan.commands.values()].find((planned) => planned.name === name);
		if (!command) return message;
		return {
			...message,
			content: [{
				type: "text",
				text: await expand(command, agent, input)
			}, ...rest]
		};
	}
	ctx.effect(() => daemon.follow((changed) => changed.has("commands") && update()));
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
// frontend/bridge/host/dialer.ts
/** Keeps one socket open to the daemon, starting the daemon whenever it is absent and not stopped on purpose. */
var API = "/api/agent-plugins/";
var TOKEN_SECONDS = 60;
var HANDSHAKE_MS = 3e4;
var STARTING_POLL_MS = 20;
var STARTING_MS = 1e4;
var WAITING_POLL_MS = 500;
/** A daemon that keeps dying is started ever more rarely, and one that has stayed up is forgiven. */
var SHORTEST_BACKOFF_MS = 1e3;
var LONGEST_BACKOFF_MS = 3e4;
var Dialer = class {
	home;
	command;
	line;
	/** Set when the daemon was stopped on purpose. It is cleared when someone else starts one. */
	leaveDown = false;
	/** A daemon that cannot speak our protocol. */
	shunned;
	current;
	ended = false;
	startedAt = 0;
	backoff = 0;
	lastComplaint = "";
	constructor(home, command, line) {
		this.home = home;
		this.command = command;
		this.line = line;
	}
	async run() {
		while (!this.ended) {
			try {
				await this.connect();
				if (!this.ended && !this.leaveDown && Date.now() >= this.startedAt + this.backoff) this.start();
			} catch (error) {
				this.giveUpForNow(reasonOf(error));
			}
			const isStarting = !this.leaveDown && Date.now() - this.startedAt < STARTING_MS;
			await setTimeout$1(isStarting ? STARTING_POLL_MS : WAITING_POLL_MS, void 0, { ref: false });
		}
	}
	shun() {
		this.shunned = this.current?.pid;
		this.leaveDown = true;
	}
	end() {
		this.ended = true;
		this.current?.socket.close();
	}
	/** Resolves when there is no connection, either at once or after it has closed. */
	async connect() {
		const daemon = this.home.daemon();
		const isOlder = daemon && daemon.version.localeCompare("0.1.0", "en", { numeric: true }) < 0;
		if (!daemon || isOlder || daemon.pid === this.shunned) return;
		const token = this.home.issue(TOKEN_SECONDS, {
			once: true,
			pid: daemon.pid
		});
		try {
			const socket = new WebSocket(`${daemon.url.replace("http", "ws")}${API}bridge`, ["loadout", `bearer.${token}`]);
			this.current = {
				socket,
				pid: daemon.pid
			};
			const patience = setTimeout(() => socket.close(), HANDSHAKE_MS).unref();
			await new Promise((resolve) => {
				socket.onclose = socket.onerror = resolve;
				socket.onopen = () => {
					clearTimeout(patience);
					if (!this.home.isSpent(token)) return socket.close();
					this.leaveDown = false;
					socket.onmessage = (event) => this.line.received(event.data);
					this.line.opened(socket, daemon.url);
				};
			});
			clearTimeout(patience);
		} finally {
			this.current = void 0;
			this.line.closed();
			this.home.revoke(token);
		}
	}
	start() {
		const hasLasted = Date.now() - this.startedAt > this.backoff + STARTING_MS;
		this.backoff = hasLasted ? SHORTEST_BACKOFF_MS : Math.min(this.backoff * 2, LONGEST_BACKOFF_MS);
		this.startedAt = Date.now();
		const [program = "", ...parameters] = this.command;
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
			}).on("error", (error) => this.giveUpForNow(reasonOf(error))).on("exit", (code) => code && this.giveUpForNow(`it exited with code ${code}; see ${logFile}`)).unref();
		} finally {
			closeSync(log);
		}
	}
	giveUpForNow(reason) {
		if (reason !== this.lastComplaint) warn(`the daemon could not be started: ${reason}`);
		this.lastComplaint = reason;
		this.line.unavailable();
	}
};
// frontend/bridge/host/plan.ts
var isText = (value) => typeof value === "string";
var matches = (pattern, value) => isText(value) && pattern.test(value);
function isValid(row) {
	if (!isText(row?.id)) return false;
	if (row.table === "hidden") return true;
	if (!matches(/\S/, row.description)) return false;
	if (row.table === "commands") return matches(/^[a-z][a-z0-9_-]*$/, row.name) && isText(row.hint);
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
	hidden = /* @__PURE__ */ new Map();
	constructor(hidden) {
		for (const name of hidden) this.hidden.set(name, true);
	}
	/** Returns the tables that changed. A message of the wrong shape throws before it changes any. */
	apply(plan) {
		if (!Array.isArray(plan.put) || !Array.isArray(plan.drop)) throw new Error("a plan has no rows");
		const tables = /* @__PURE__ */ new Map([
			["skills", this.skills],
			["commands", this.commands],
			["hidden", this.hidden]
		]);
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
// frontend/bridge/host/daemon.ts
/** The most that a session waits for a daemon that is starting, restarting or hung. */
var PATIENCE_MS = 5e3;
var UNREACHABLE = "dsh-loadout is not running. Start it with `dsh-loadout serve`.";
var Daemon = class {
	hello;
	plan;
	link;
	dialer;
	listeners = /* @__PURE__ */ new Set();
	calls = /* @__PURE__ */ new Map();
	lastCall = 0;
	/** Resolves with the first plan of a connection, or when it is clear that none is coming. */
	arrival = Promise.withResolvers();
	firstPlan;
	constructor(home, command, hello) {
		this.hello = hello;
		this.plan = new Tables(home.hidden());
		this.dialer = new Dialer(home, command, this);
	}
	start() {
		safely("reach the daemon", () => this.dialer.run());
		return () => this.dialer.end();
	}
	/** A harness's first request waits for the plan. No later one does: it has the last plan to go by. */
	ready() {
		this.firstPlan ??= this.address();
		return this.firstPlan;
	}
	/** Where the daemon listens, after waiting for one that is on its way. */
	async address() {
		if (!this.dialer.leaveDown) await within(PATIENCE_MS, this.arrival.promise);
		return this.link?.url;
	}
	/** `listener` is told which tables changed. A new connection changes all of them. */
	follow(listener) {
		this.listeners.add(listener);
		return () => this.listeners.delete(listener);
	}
	async render(id, cwd, input) {
		if (!await this.address()) throw new Error(UNREACHABLE);
		const call = ++this.lastCall;
		const answer = new Promise((resolve) => this.calls.set(call, resolve));
		this.send({
			type: "render",
			call,
			id,
			cwd: cwd ?? null,
			input
		});
		const reply = await within(PATIENCE_MS, answer);
		this.calls.delete(call);
		if (typeof reply?.text === "string") return reply.text;
		throw new Error(reply?.problem ? `${reply.problem.location}: ${reply.problem.message}` : UNREACHABLE);
	}
	send(message) {
		this.link?.socket.send(JSON.stringify(message));
	}
	opened(socket, url) {
		this.link = {
			socket,
			url
		};
		this.awaitPlan();
		this.send(this.hello);
	}
	received(data) {
		safely("use a message from the daemon", () => {
			const message = JSON.parse(String(data));
			if (message.type === "plan") {
				const changed = this.plan.apply(message);
				if (message.snapshot) changed.add("connection");
				for (const listener of this.listeners) safely("apply the plan", () => listener(changed));
				this.arrival.resolve();
				this.send({
					type: "applied",
					revision: message.revision
				});
			} else if (message.type === "rendered") this.calls.get(message.call)?.(message);
			else if (message.type === "bye" && message.reason === "protocol") {
				warn("the daemon is of another release. Restart the harness to use it.");
				this.dialer.shun();
				this.arrival.resolve();
			} else if (message.type === "bye") this.dialer.leaveDown = true;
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
	/** Those who are waiting already go on waiting, for the next plan. */
	awaitPlan() {
		const waiting = this.arrival;
		this.arrival = Promise.withResolvers();
		waiting.resolve(this.arrival.promise);
	}
};
async function within(milliseconds, work) {
	let timer;
	const timeout = new Promise((resolve) => {
		timer = setTimeout(() => resolve(void 0), milliseconds);
	});
	return Promise.race([work, timeout]).finally(() => clearTimeout(timer));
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
	issue(seconds, terms) {
		const token = randomBytes(32).toString("hex");
		const record = {
			expires: Date.now() / 1e3 + seconds,
			...terms
		};
		this.create();
		writeFileSync(this.entry(token), JSON.stringify(record), { mode: 384 });
		return token;
	}
	isSpent(token) {
		return !existsSync(this.entry(token));
	}
	revoke(token) {
		rmSync(this.entry(token), { force: true });
	}
	entry(token) {
		return join(this.root, "clients", createHash("sha256").update(token).digest("hex"));
	}
	read(name) {
		try {
			return JSON.parse(readFileSync(join(this.root, name), "utf8"));
		} catch {
			return;
		}
	}
};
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
			const token = home.issue(LOGIN_SECONDS, {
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
// frontend/bridge/host/skills.ts
var PROVIDER = "dsh-loadout";
/** After every rank that the harness uses, so that nothing of ours displaces a skill that it already has. */
var RANK = 700;
var HIDDEN = {
	modelInvocable: false,
	userInvocable: false
};
var USERS_SOURCES = /* @__PURE__ */ new Set(["user-agents", "user-dsh"]);
async function provideSkills(ctx, daemon) {
	const { scopeParentOf } = await ctx.loader.import("@deepseek-ai/dsh-scope");
	const overlays = /* @__PURE__ */ new Map();
	const attach = (agent) => safely("prepare a session's skills", () => {
		if (overlays.has(agent)) return;
		const below = (lookup) => ({
			...lookup,
			scope: scopeParentOf(agent)
		});
		const dispose = agent.ctx.get("skills")?.registerProvider(() => overlay(ctx, daemon, below));
		overlays.set(agent, dispose);
	});
	ctx.skills.registerProvider((control) => {
		ctx.effect(() => daemon.follow((changed) => (changed.has("skills") || changed.has("hidden")) && control.invalidate()));
		return {
			name: PROVIDER,
			async list() {
				return {
					candidates: [...daemon.plan.skills.values()].filter((skill) => !skill.native).map(candidateOf),
					complete: true
				};
			},
			get: (candidate, lookup) => load(daemon, candidate, lookup)
		};
	});
	ctx.agents.list().forEach(attach);
	ctx.on("agent/created", ({ agent }) => attach(agent));
	ctx.on("agent/disposed", ({ agent }) => void overlays.delete(agent));
	ctx.on("system-prompt/assemble", async (_assembly, { agent }, next) => {
		await daemon.ready();
		if (agent) attach(agent);
		return next();
	});
	ctx.effect(() => () => {
		for (const dispose of overlays.values()) safely("release a session's skills", () => dispose?.());
	});
}
function overlay(ctx, daemon, below) {
	return {
		name: PROVIDER,
		async list(lookup) {
			const users = [...daemon.plan.skills.values()].filter((skill) => skill.native);
			if (users.length + daemon.plan.hidden.size === 0) return {
				candidates: [],
				complete: true
			};
			const { skills, complete } = await ctx.skills.snapshot(below(lookup));
			const found = new Map(skills.map((skill) => [skill.name, skill]));
			const candidates = [];
			for (const name of daemon.plan.hidden.keys()) {
				const skill = found.get(name);
				if (skill && !skill.source.startsWith("project-")) candidates.push({
					...adopt(skill),
					invocation: HIDDEN
				});
			}
			for (const planned of users) {
				const skill = found.get(planned.name);
				if (!skill) candidates.push(candidateOf(planned));
				else if (USERS_SOURCES.has(skill.source)) candidates.push(adopt(skill, planned));
			}
			return {
				candidates,
				complete
			};
		},
		async get(candidate, lookup) {
			const { planned, below: isNative } = candidate.locator;
			if (!isNative) return load(daemon, candidate, lookup);
			const content = (planned && await daemon.render(planned.id, lookup.cwd, null).catch(() => void 0)) ?? (await ctx.skills.get(candidate.name, below(lookup)))?.content;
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
async function load(daemon, candidate, lookup) {
	const content = await daemon.render(candidate.locator.planned?.id ?? "", lookup.cwd, null).catch((error) => `This skill could not be loaded. Tell the user why: ${reasonOf(error)}`);
	return {
		...candidate,
		content
	};
}
// frontend/bridge/host/natives.ts
var SETTLE_MS = 100;
function reportNatives(ctx, daemon, isOurs) {
	let timer;
	let reported = "";
	let isDisposed = false;
	async function report() {
		await ctx.loader.await();
		const natives = !isDisposed && await survey(ctx, isOurs);
		if (!natives || JSON.stringify(natives) === reported) return;
		reported = JSON.stringify(natives);
		daemon.send(natives);
	}
	function reportSoon() {
		clearTimeout(timer);
		timer = setTimeout(() => safely("report the harness's own skills", report), SETTLE_MS).unref();
	}
	ctx.on("skills/change", reportSoon);
	ctx.on("commands/change", reportSoon);
	ctx.effect(() => daemon.follow((changed) => {
		if (!changed.has("connection")) return;
		reported = "";
		reportSoon();
	}));
	ctx.effect(() => () => {
		isDisposed = true;
		clearTimeout(timer);
	});
	reportSoon();
}
async function survey(ctx, isOurs) {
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
		const rejection = ctx.connection.requestRejection(request);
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
// frontend/bridge/host/repair.ts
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
// frontend/bridge/host/index.ts
/**
* The bridge: our plugin inside the harness. It applies what the daemon decides and must never take the harness down.
*
* It exports no `inject`, because the repair must run before the services that need it can exist.
*/
var OLDEST_HARNESS = "0.2.1";
var name = "dsh-loadout";
/** `config.daemon` is the command line that starts the daemon. */
async function apply(ctx, config) {
	try {
		const version = (await ctx.get("loader")?.import("@deepseek-ai/dsh-app-boot"))?.getDshRuntimeVersion?.() ?? "0";
		if (version.localeCompare(OLDEST_HARNESS, "en", { numeric: true }) < 0) return warn(`doing nothing: it needs dsh ${OLDEST_HARNESS} or later, and this is ${version}.`);
		const profile = ctx.get("profileContext");
		if (!profile) return;
		const home = new Home(profile.home);
		const hello = {
			type: "hello",
			protocol: 1,
			profile: profile.name,
			version,
			pid: process.pid
		};
		const daemon = new Daemon(home, config?.daemon ?? [], hello);
		ctx.effect(() => daemon.start());
		ctx.effect(() => joinLogins(home));
		ctx.inject([
			"skills",
			"commands",
			"agents",
			"loader"
		], async (ready) => {
			reportNatives(ready, daemon, provideCommands(ready, daemon));
			await provideSkills(ready, daemon);
		});
		ctx.inject(["webServer", "connection"], (ready) => proxyPage(ready, daemon, home));
		await repairPage(ctx, version);
	} catch (error) {
		warn(`could not start: ${reasonOf(error)}`);
	}
}
export { apply, name };
