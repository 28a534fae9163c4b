/**
 * Gives sessions our skills, and hides those that are switched off or that a session's view leaves out.
 *
 * Suites' skills come from one global provider. The harness's own scanner sits in a nearer layer, where no rank of
 * ours can beat it, so each agent also gets an overlay in the nearest layer of all.
 */
import type { SkillPlan } from "../../src/wire/schema";
import type { Agent, Candidate, Dispose, Lookup, Skill, SkillProvider, With } from "./adapter/types";
import type { Daemon } from "./daemon";
import { render } from "./rendering";
import { reasonOf, safely } from "./safely";
import type { Sessions } from "./sessions";
import type { View } from "./view";

export const PROVIDER = "dsh-loadout";
/** After every rank that the harness uses, so that nothing of ours displaces a skill that it already has. */
const RANK = 700;
const HIDDEN = { modelInvocable: false, userInvocable: false };
const USERS_SOURCES = new Set(["user-agents", "user-dsh"]);

/** `planned` is the daemon's row for the skill, and `below` says that the harness can load it too. */
type Locator = { planned?: SkillPlan; below: boolean };

type TextOf = (id: string, lookup: Lookup) => Promise<string>;

export function provideSkills(ctx: With<"skills">, daemon: Daemon, sessions: Sessions): void {
  const overlays = new Map<Agent, Dispose | undefined>();

  const textOf: TextOf = (id, { cwd, scope, agent }) =>
    render(ctx, daemon, { id, input: null, cwd, agent: agent ?? sessions.agents().find((each) => each === scope) });

  const attach = (agent: Agent) =>
    safely("prepare a session's skills", () => {
      if (overlays.has(agent)) return;
      const below = (lookup: Lookup) => ({ ...lookup, agent, scope: sessions.presetOf(agent) });
      const dispose = agent.ctx.get("skills")?.registerProvider(() =>
        overlay(
          ctx,
          daemon,
          textOf,
          below,
          () => sessions.of(agent),
          (name) => sessions.grants.has(agent, "skill", name),
        ),
      );
      overlays.set(agent, dispose);
    });

  ctx.skills.registerProvider<Locator>((control) => {
    // The harness keeps one cache for all providers, so this covers the overlays too.
    ctx.effect(() =>
      daemon.follow((changed) => (changed.has("skills") || changed.has("hidden")) && control.invalidate()),
    );
    ctx.effect(() =>
      sessions.onChange(
        (agent, before) => (before.narrowsSkills || sessions.of(agent).narrowsSkills) && control.invalidate(),
      ),
    );
    ctx.effect(() => sessions.grants.onChange((_agent, kind) => kind === "skill" && control.invalidate()));
    return {
      name: PROVIDER,
      async list() {
        const planned = [...daemon.plan.skills.values()].filter((skill) => !skill.native);
        return { candidates: planned.map(candidateOf), complete: true };
      },
      get: (candidate, lookup) => load(textOf, candidate, lookup),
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
  // What is registered through an agent's context would outlive the bridge.
  ctx.effect(() => () => {
    for (const dispose of overlays.values()) safely("release a session's skills", () => dispose?.());
  });
}

function overlay(
  ctx: With<"skills">,
  daemon: Daemon,
  textOf: TextOf,
  below: (lookup: Lookup) => Lookup,
  viewNow: () => View,
  isLent: (name: string) => boolean,
): SkillProvider<Locator> {
  return {
    name: PROVIDER,
    async list(lookup) {
      const users = [...daemon.plan.skills.values()].filter((skill) => skill.native);
      const view = viewNow();
      if (users.length + daemon.plan.hidden.size === 0 && !view.narrowsSkills)
        return { candidates: [], complete: true };
      const { skills, complete } = await ctx.skills.snapshot(below(lookup));
      const found = new Map(skills.map((skill) => [skill.name, skill]));
      const candidates = new Map<string, Candidate<Locator>>();
      for (const skill of skills) {
        // A project's skill of the same name is another skill.
        const hidden = skill.source.startsWith("project-") ? view.hidden : daemon.plan.hidden;
        if (hidden.has(skill.name)) candidates.set(skill.name, { ...adopt(skill), invocation: HIDDEN });
      }
      for (const planned of users) {
        const skill = found.get(planned.name);
        // The harness drops a skill that strict YAML rejects, and fills in no placeholders.
        if (!skill) candidates.set(planned.name, candidateOf(planned));
        else if (USERS_SOURCES.has(skill.source)) candidates.set(planned.name, adopt(skill, planned));
      }
      for (const planned of view.own.skills.values()) {
        if (!found.get(planned.name)?.source.startsWith("project-")) candidates.set(planned.name, candidateOf(planned));
      }
      // What is on demand, or a selection leaves out, is kept from the model. The user can still call it by name.
      for (const skill of [...skills.filter(({ name }) => !candidates.has(name)), ...candidates.values()]) {
        if (view.admitsSkill(skill.name) && (!view.skillsOnDemand.has(skill.name) || isLent(skill.name))) continue;
        const invocation = { ...skill.invocation, modelInvocable: false };
        candidates.set(skill.name, { ...(candidates.get(skill.name) ?? adopt(skill)), invocation });
      }
      return { candidates: [...candidates.values()], complete };
    },
    async get(candidate, lookup) {
      const { planned, below: isNative } = candidate.locator;
      if (!isNative) return load(textOf, candidate, lookup);
      const own =
        planned &&
        (await textOf(planned.id, lookup).catch((error) => (daemon.isConnected ? failureOf(error) : undefined)));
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
async function load(textOf: TextOf, candidate: Candidate<Locator>, lookup: Lookup) {
  return { ...candidate, content: await textOf(candidate.locator.planned?.id ?? "", lookup).catch(failureOf) };
}

const failureOf = (error: unknown) => `This skill could not be loaded. Tell the user why: ${reasonOf(error)}`;
