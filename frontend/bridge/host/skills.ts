/** Gives sessions our skills, and hides those that are switched off or that a session's view leaves out. */
import type { SkillPlan } from "../../src/wire/schema";
import type { CatalogHost, InheritedSkill, Session, SkillOverride, SkillRequester } from "./adapter";
import type { Daemon } from "./daemon";
import { render } from "./rendering";
import { reasonOf } from "./safely";
import type { Sessions } from "./sessions";

const TYPED_SKILL = /^\s*\/(\S+)(.*)$/s;
const SWITCHED_OFF = { modelInvocable: false, userInvocable: false };

export function provideSkills(host: CatalogHost, daemon: Daemon, sessions: Sessions): void {
  const renderSkill = (id: string, requester: SkillRequester) =>
    render(host, daemon, { id, input: typedAfter(id, requester.session), ...requester });

  /** Returns what follows a skill's name in a message that starts with it. */
  function typedAfter(id: string, session: Session | undefined): string | null {
    if (!session) return null;
    const planned = sessions.viewOf(session).project.skills.get(id) ?? daemon.plan.skills.get(id);
    const typed = host.skillCalls.beingTyped(session).map((text) => text.match(TYPED_SKILL));
    return typed.find((match) => match && match[1] === planned?.name)?.[2] ?? null;
  }

  async function overrides(session: Session, listInherited: () => Promise<InheritedSkill[]>): Promise<SkillOverride[]> {
    const userSkills = [...daemon.plan.skills.values()].filter((skill) => skill.native);
    const view = sessions.viewOf(session);
    if (userSkills.length + daemon.plan.hidden.size === 0 && !view.narrowsSkills) return [];
    const inherited = await listInherited();
    const inheritedByName = new Map(inherited.map((skill) => [skill.name, skill]));
    const result = new Map<string, SkillOverride>();
    for (const skill of inherited) {
      // A project's skill of the same name is another skill.
      const hidden = skill.origin === "project" ? view.hiddenProjectSkills : daemon.plan.hidden;
      if (hidden.has(skill.name)) result.set(skill.name, { ...fromInherited(skill), ...SWITCHED_OFF });
    }
    for (const planned of userSkills) {
      const skill = inheritedByName.get(planned.name);
      // The harness drops a skill that strict YAML rejects, and fills in no placeholders.
      if (!skill) result.set(planned.name, fromPlan(planned));
      else if (skill.origin === "user") result.set(planned.name, { ...fromInherited(skill), planned });
    }
    for (const planned of view.project.skills.values()) {
      if (inheritedByName.get(planned.name)?.origin !== "project") result.set(planned.name, fromPlan(planned));
    }
    // What is on demand, or a selection leaves out, is kept from the model. The user can still call it by name.
    for (const skill of [...inherited.filter(({ name }) => !result.has(name)).map(fromInherited), ...result.values()]) {
      const isWithheld = view.skillsOnDemand.has(skill.name) && !sessions.grants.has(session, "skill", skill.name);
      if (!view.admitsSkill(skill.name) || isWithheld) result.set(skill.name, { ...skill, modelInvocable: false });
    }
    return [...result.values()];
  }

  function watch(invalidate: () => void): void {
    host.whileLoaded(() =>
      daemon.follow((changed) => (changed.has("skills") || changed.has("hidden")) && invalidate()),
    );
    host.whileLoaded(() =>
      sessions.onViewChange(
        (session, before) => (before.narrowsSkills || sessions.viewOf(session).narrowsSkills) && invalidate(),
      ),
    );
    host.whileLoaded(() => sessions.grants.onChange((_session, kind) => kind === "skill" && invalidate()));
  }

  host.skills.provide({
    shared: () => [...daemon.plan.skills.values()].filter((skill) => !skill.native),
    overrides,
    text: (id, requester) => renderSkill(id, requester).catch(failureText),
    replacementText: (id, requester) =>
      renderSkill(id, requester).catch((error) => (daemon.isConnected ? failureText(error) : undefined)),
    wait: (session) => sessions.waitForView(session),
    watch,
  });
}

function fromInherited({ name, modelInvocable, userInvocable }: InheritedSkill): SkillOverride {
  return { name, modelInvocable, userInvocable, isInherited: true };
}

function fromPlan(planned: SkillPlan): SkillOverride {
  const { name, modelInvocable, userInvocable } = planned;
  return { name, modelInvocable, userInvocable, isInherited: false, planned };
}

const failureText = (error: unknown) => `This skill could not be loaded. Tell the user why: ${reasonOf(error)}`;
