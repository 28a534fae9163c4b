import { t } from "../../i18n";
import { get } from "../../live/api";
import { change } from "../../live/changes";
import { closeDialog } from "../../live/route";
import { daemon } from "../../live/tables";
import { useRead } from "../../live/useRead";
import { Band } from "../../ui/Band";
import { Dialog } from "../../ui/Dialog";
import { Disclosure } from "../../ui/Disclosure";
import { Facts } from "../../ui/Facts";
import { Preview } from "../../ui/Preview";
import { RefusalBand } from "../../ui/Problems";
import type { GuardChange } from "../../wire/schema";

function ChangedGuard({ guard: { name, approved, declared, scripts } }: { guard: GuardChange }) {
  const words = t().workspaces;
  const now = declared === null ? words.guardRemoved : <code>{declared}</code>;
  return (
    <Band tone="warn">
      <p>{words.guardChanged(name)}</p>
      <Facts
        facts={[
          [words.guardApproved, <code key="approved">{approved}</code>],
          [words.guardNow, declared !== approved && now],
          [words.guardScripts, t().list(scripts)],
        ]}
      />
    </Band>
  );
}

/** Reviews and trusts a workspace. The review is read once: what was on show is approved, or nothing is. */
export function Trust({ workspace }: { workspace: string }) {
  const words = t().workspaces;
  const { value: review, error } = useRead(() => get("workspaces/review", { workspace }), workspace);
  const trust = async () =>
    (await change("workspaces/trust", { workspace, trusted: true, fingerprint: review?.fingerprint })) && closeDialog();
  return (
    <Dialog
      title={words.trustTitle}
      size="detail"
      note={words.trustNote}
      onClose={closeDialog}
      action={{ label: words.trust, run: review && trust }}
    >
      {error && <RefusalBand error={error} />}
      <Facts
        facts={[
          [t().market.folder, review?.root],
          [words.given, t().list([...new Set(review?.resources.flatMap(({ secrets }) => secrets))])],
          [words.covers, t().list(review?.scripts ?? [])],
        ]}
      />
      {review?.guards.map((guard) => (
        <ChangedGuard key={guard.id} guard={guard} />
      ))}
      <div>
        {review?.resources.map(({ id, kind, name, runs }) => (
          <Disclosure
            key={id}
            summary={
              <>
                <strong>{name}</strong> <span class="tag">{t().tabs[kind]}</span> <code class="grows">{runs}</code>
              </>
            }
          >
            <Preview id={id} version={daemon.value?.scans} />
          </Disclosure>
        ))}
      </div>
    </Dialog>
  );
}
