/**
 * Offers our skills to the harness, and overrides for each session the skills that it inherits.
 *
 * Shared skills come from one global provider. The harness's scanner sits in a nearer layer, where no rank of ours can
 * beat it, so each session also gets an overlay: a provider in the nearest layer of all.
 */
import type { SkillPlan } from "../../../src/wire/schema";
import { safely } from "../safely";
import type { Handles, Session } from "./handles";
import type { Dispose } from "./lifetime";
import type { Candidate, Lookup, Skill, SkillProvider, With } from "./types";

/** The model loads a skill by calling this tool with the skill's `name`. */
export const SKILL_TOOL = "skill";
export const PROVIDER = "dsh-loadout";
/** We rank after everything that the harness uses, so that nothing of ours displaces a skill that it already has. */
const RANK = 700;
const USER_SOURCES = new Set(["user-agents", "user-dsh"]);

interface Invocation {
  modelInvocable: boolean;
  userInvocable: boolean;
}

/** Describes a skill that a session would have without our overrides. */
export interface InheritedSkill extends Invocation {
  name: string;
  origin: "project" | "user" | "other";
}

/**
 * Replaces the skill of this name in one session. With `isInherited`, the inherited skill keeps its other fields.
 * The text and the description are ours if there is a `planned` row, and otherwise the inherited skill's.
 */
export interface SkillOverride extends Invocation {
  name: string;
  isInherited: boolean;
  planned?: SkillPlan;
}

/** Says who wants a skill's text. Outside a session, only the folder may be known. */
export interface SkillRequester {
  session: Session | undefined;
  cwd: string | undefined;
}

interface SkillSource {
  shared(): SkillPlan[];
  /** Returns a session's overrides. `listInherited` is slow, so call it only if there may be any. */
  overrides(session: Session, listInherited: () => Promise<InheritedSkill[]>): Promise<SkillOverride[]>;
  /** Gets a skill's text, and must not reject: that would fail the whole turn of a user who typed the skill's name. */
  text(id: string, requester: SkillRequester): Promise<string>;
  /** Gets the text of a skill that is also inherited. With no result, the inherited text is used. */
  replacementText(id: string, requester: SkillRequester): Promise<string | undefined>;
  /** Waits until a session's overrides are known. */
  wait(session: Session | undefined): Promise<void>;
  /** Arranges for `invalidate` to be called whenever the shared skills or any session's overrides change. */
  watch(invalidate: () => void): void;
}

type Locator = Pick<SkillOverride, "planned" | "isInherited">;

export class Skills {
  constructor(
    private readonly ctx: With<"skills">,
    private readonly handles: Handles,
  ) {}

  provide(source: SkillSource): void {
    const { ctx, handles } = this;
    const overlays = new Map<Session, Dispose | undefined>();
    const addOverlay = (session: Session) =>
      safely("prepare a session's skills", () => {
        if (overlays.has(session)) return;
        const skills = handles.agent(session).ctx.get("skills");
        const dispose = skills?.registerProvider(() => this.overlay(source, session));
        overlays.set(session, dispose);
      });

    ctx.skills.registerProvider<Locator>((control) => {
      // The harness keeps one cache for all providers, so this covers the overlays too.
      source.watch(() => control.invalidate());
      return {
        name: PROVIDER,
        list: async () => ({ candidates: source.shared().map(plannedCandidate), complete: true }),
        get: (candidate, lookup) => this.loadPlanned(source, candidate, lookup),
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
    // What is registered through an agent's context would outlive the bridge.
    ctx.effect(() => () => {
      for (const dispose of overlays.values()) safely("release a session's skills", () => dispose?.());
    });
  }

  private overlay(source: SkillSource, session: Session): SkillProvider<Locator> {
    const { ctx, handles } = this;
    const inheritedLookup = (lookup: Lookup): Lookup => ({
      ...lookup,
      agent: handles.agent(session),
      scope: handles.inheritedScope(session),
    });
    return {
      name: PROVIDER,
      async list(lookup) {
        let snapshot = { skills: [] as Skill[], complete: true };
        const overrides = await source.overrides(session, async () => {
          snapshot = await ctx.skills.snapshot(inheritedLookup(lookup));
          return snapshot.skills.map(describeInherited);
        });
        const inherited = new Map(snapshot.skills.map((skill) => [skill.name, skill]));
        const candidates = overrides.flatMap((override) => overrideCandidate(override, inherited.get(override.name)));
        return { candidates, complete: snapshot.complete };
      },
      get: async (candidate, lookup) => {
        const { planned, isInherited } = candidate.locator;
        if (!isInherited) return this.loadPlanned(source, candidate, lookup);
        const replacement = planned && (await source.replacementText(planned.id, this.requesterOf(lookup)));
        const content = replacement ?? (await ctx.skills.get(candidate.name, inheritedLookup(lookup)))?.content;
        return content === undefined ? undefined : { ...candidate, content };
      },
    };
  }

  private async loadPlanned(source: SkillSource, candidate: Candidate<Locator>, lookup: Lookup) {
    return { ...candidate, content: await source.text(candidate.locator.planned?.id ?? "", this.requesterOf(lookup)) };
  }

  private requesterOf({ agent, scope, cwd }: Lookup): SkillRequester {
    return { session: this.handles.sessionOfScope(agent ?? scope), cwd };
  }
}

function describeInherited({ name, source, invocation }: Skill): InheritedSkill {
  const origin = source.startsWith("project-") ? "project" : USER_SOURCES.has(source) ? "user" : "other";
  return { name, origin, modelInvocable: invocation.modelInvocable, userInvocable: invocation.userInvocable };
}

function overrideCandidate(override: SkillOverride, inherited: Skill | undefined): Candidate<Locator>[] {
  const { isInherited, planned, modelInvocable, userInvocable } = override;
  const invocation = { modelInvocable, userInvocable };
  if (isInherited && inherited) {
    // Ours has the skill's `when_to_use` too.
    const { description } = planned ?? inherited;
    return [
      { ...inherited, description, provider: PROVIDER, rank: RANK, invocation, locator: { planned, isInherited } },
    ];
  }
  return planned ? [{ ...plannedCandidate(planned), invocation }] : [];
}

function plannedCandidate(planned: SkillPlan): Candidate<Locator> {
  const { name, description, modelInvocable, userInvocable, directory } = planned;
  return {
    name,
    description,
    provider: PROVIDER,
    source: PROVIDER,
    rank: RANK,
    invocation: { modelInvocable, userInvocable },
    resourceBase: { kind: "directory", path: directory },
    locator: { planned, isInherited: false },
  };
}
