/**
 * Gives sessions our skills, and hides the harness's own ones that are switched off.
 *
 * Suites' skills come from one global provider. The harness's own scanner sits in a nearer layer, where no rank of
 * ours can beat it, so each agent also gets an overlay in the nearest layer of all.
 */
import type { SkillPlan } from "../../src/wire/schema";
import type { Daemon } from "./daemon";
import type { Agent, Candidate, Dispose, Lookup, Skill, SkillProvider, With } from "./harness";
import { reasonOf, safely } from "./safely";

export const PROVIDER = "dsh-loadout";
/** After every rank that the harness uses, so that nothing of ours displaces a skill that it already has. */
const RANK = 700;
const HIDDEN = { modelInvocable: false, userInvocable: false };
const USERS_SOURCES = new Set(["user-agents", "user-dsh"]);

/** `planned` is the daemon's row for the skill, and `below` says that the harness can load it too. */
type Locator = { planned?: SkillPlan; below: boolean };

export async function provideSkills(ctx: With<"skills" | "agents" | "loader">, daemon: Daemon): Promise<void> {
  const { scopeParentOf } = await ctx.loader.import("@deepseek-ai/dsh-scope");
  const overlays = new Map<Agent, Dispose | undefined>();

  const attach = (agent: Agent) =>
    safely("prepare a session's skills", () => {
      if (overlays.has(agent)) return;
      const below = (lookup: Lookup) => ({ ...lookup, scope: scopeParentOf(agent) });
      const dispose = agent.ctx.get("skills")?.registerProvider(() => overlay(ctx, daemon, below));
      overlays.set(agent, dispose);
    });

  ctx.skills.registerProvider<Locator>((control) => {
    // The harness keeps one cache for all providers, so this covers the overlays too.
    ctx.effect(() =>
      daemon.follow((changed) => (changed.has("skills") || changed.has("hidden")) && control.invalidate()),
    );
    return {
      name: PROVIDER,
      async list() {
        const planned = [...daemon.plan.skills.values()].filter((skill) => !skill.native);
        return { candidates: planned.map(candidateOf), complete: true };
      },
      get: (candidate, lookup) => load(daemon, candidate, lookup),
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
  // What is registered through an agent's context would outlive the bridge.
  ctx.effect(() => () => {
    for (const dispose of overlays.values()) safely("release a session's skills", () => dispose?.());
  });
}

function overlay(ctx: With<"skills">, daemon: Daemon, below: (lookup: Lookup) => Lookup): SkillProvider<Locator> {
  return {
    name: PROVIDER,
    async list(lookup) {
      const users = [...daemon.plan.skills.values()].filter((skill) => skill.native);
      if (users.length + daemon.plan.hidden.size === 0) return { candidates: [], complete: true };
      const { skills, complete } = await ctx.skills.snapshot(below(lookup));
      const found = new Map(skills.map((skill) => [skill.name, skill]));
      const candidates: Candidate<Locator>[] = [];
      for (const name of daemon.plan.hidden.keys()) {
        const skill = found.get(name);
        // A project's skill of the same name is another skill.
        if (skill && !skill.source.startsWith("project-")) candidates.push({ ...adopt(skill), invocation: HIDDEN });
      }
      for (const planned of users) {
        const skill = found.get(planned.name);
        // The harness drops a skill that strict YAML rejects, and fills in no placeholders.
        if (!skill) candidates.push(candidateOf(planned));
        else if (USERS_SOURCES.has(skill.source)) candidates.push(adopt(skill, planned));
      }
      return { candidates, complete };
    },
    async get(candidate, lookup) {
      const { planned, below: isNative } = candidate.locator;
      if (!isNative) return load(daemon, candidate, lookup);
      const own = planned && (await render(daemon, planned.id, lookup).catch(() => undefined));
      const content = own ?? (await ctx.skills.get(candidate.name, below(lookup)))?.content;
      return content === undefined ? undefined : { ...candidate, content };
    },
  };
}

function adopt(skill: Skill, planned?: SkillPlan): Candidate<Locator> {
  return { ...skill, provider: PROVIDER, rank: RANK, locator: { planned, below: true } };
}

function candidateOf(planned: SkillPlan): Candidate<Locator> {
  const { name, description, modelInvocable, userInvocable, directory } = planned;
  return {
    name,
    description,
    provider: PROVIDER,
    source: PROVIDER,
    rank: RANK,
    invocation: { modelInvocable, userInvocable },
    resourceBase: { kind: "directory", path: directory },
    locator: { planned, below: false },
  };
}

/** A throw here would fail the whole turn of a user who typed the skill's name. */
async function load(daemon: Daemon, candidate: Candidate<Locator>, lookup: Lookup) {
  const content = await render(daemon, candidate.locator.planned?.id ?? "", lookup).catch(
    (error) => `This skill could not be loaded. Tell the user why: ${reasonOf(error)}`,
  );
  return { ...candidate, content };
}

function render(daemon: Daemon, id: string, { cwd }: Lookup): Promise<string> {
  return daemon.text({ type: "render", id, input: null, cwd: cwd ?? null, session: null });
}
