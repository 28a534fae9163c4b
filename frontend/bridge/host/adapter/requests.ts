/** Decides when tools and prompt sections are brought up to date, so that each request to the model has the latest. */
import type { Handles, Session } from "./handles";
import { filterPrompt, type PromptFilter, resourceServersIn } from "./prompt";
import type { Assembly, With } from "./types";

export interface RequestFacts {
  isPtc: boolean;
  /** Lists the servers that have resources, before the session's filter is applied. */
  resourceServers(): string[];
}

/** Says what requests are to have. The `update` methods may run at any time, and return whether anything changed. */
interface RequestPreparer {
  /** Waits for all that the updates need. Resolves with true if others may have registered tools meanwhile. */
  wait(session: Session | undefined): Promise<boolean>;
  updateShared(): boolean;
  updateSession(session: Session, facts: RequestFacts): boolean;
  promptFilter(session: Session): PromptFilter;
}

/** Takes news of the changes that happen between requests. */
interface RequestUpdates {
  sharedChanged(): void;
  /** Makes the change to a session's plan reach its next request. */
  planChanged(session: Session): void;
  /** Updates a session's tools before it returns, for a call that is about to be made. */
  updateNow(session: Session): void;
}

export class Requests {
  constructor(
    private readonly ctx: With<"tools" | "systemPrompt">,
    private readonly handles: Handles,
  ) {}

  prepareEach(preparer: RequestPreparer): RequestUpdates {
    const { ctx, handles } = this;
    const lastAssemblies = new WeakMap<Session, Assembly>();
    let sharedRevision = 0;
    /** Holds the shared revision at which we last had each session's prompt assembled again. */
    const assembledAt = new WeakMap<object, number>();

    function updateShared(): void {
      if (preparer.updateShared()) sharedRevision++;
    }

    function updateSession(session: Session, assembly: Assembly): boolean {
      lastAssemblies.set(session, assembly);
      const isPtc = ctx.tools.modeFor(handles.agent(session)) !== "native";
      return preparer.updateSession(session, { isPtc, resourceServers: () => resourceServersIn(assembly) });
    }

    ctx.on(
      "system-prompt/assemble",
      async (assembly, context, next) => {
        const session = context.agent && handles.session(context.agent);
        const hasWaited = await preparer.wait(session);
        // A service that loaded after us, or a name that has come free, gets its turn here.
        updateShared();
        const hasChanged = session && updateSession(session, assembly);
        // The assembly that we were given may be older than a change: listeners before this one wait for things too.
        if (hasWaited || hasChanged || sharedRevision !== (assembledAt.get(session ?? ctx) ?? 0)) {
          assembledAt.set(session ?? ctx, sharedRevision);
          return ctx.systemPrompt.assemble(context);
        }
        if (!session) return next();
        const filter = preparer.promptFilter(session);
        return filterPrompt(await next(), filter);
      },
      { prepend: true },
    );

    return {
      sharedChanged: updateShared,
      // This harness fixes a request's tools only after the listener above has run, so nothing is needed earlier.
      planChanged() {},
      updateNow(session) {
        const assembly = lastAssemblies.get(session);
        if (assembly) updateSession(session, assembly);
      },
    };
  }
}
