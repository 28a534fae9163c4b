import { useState } from "preact/hooks";
import { t } from "../../i18n";
import { change } from "../../live/changes";
import { apiAddress } from "../../live/place";
import { navigate } from "../../live/route";
import { useCall } from "../../live/useCall";
import { Button } from "../../ui/Button";
import { Confirm } from "../../ui/Confirm";
import { asksForSecret } from "../../ui/Diagnosis";
import { HealthBand } from "../../ui/HealthBand";
import { firstError, RefusalBand } from "../../ui/Problems";
import type { ResourceRow, ServerDetail } from "../../wire/schema";
import { isUsable } from "../../wire/words";
import { SecretInput } from "./SecretInput";

/** Shows the whole state of a server, with the one action that fits it. */
export function StatusBand({ row, detail }: { row: ResourceRow; detail?: ServerDetail }) {
  const words = t().servers;
  const problem = firstError(row.problems);
  const probe = useCall("mcp-servers/probe");
  const signIn = useCall("oauth/begin");
  const [wasRetry, setRetry] = useState(false);
  const [isAsking, setAsking] = useState(false);

  async function beginSignIn(again: boolean): Promise<boolean> {
    // A browser opens a tab only in direct answer to a click, so it is opened before its address is known.
    const tab = window.open("", "_blank");
    if (tab) tab.opener = null;
    const page = await signIn.run({ id: row.id, redirectUri: apiAddress("oauth/callback").href, again });
    if (page) tab?.location.replace(page.url);
    else tab?.close();
    return true;
  }

  function action() {
    const primary = (label: string, onClick: () => unknown, disabled = false) => (
      <Button look={problem ? "primary" : "plain"} disabled={disabled} onClick={onClick}>
        {label}
      </Button>
    );
    if (row.standing === "unapproved") {
      return primary(
        words.approve,
        () => change("mcp-servers/approve", { id: row.id, revision: detail?.revision ?? "" }),
        !detail,
      );
    }
    if (row.standing === "untrusted")
      return primary(t().review, () => navigate({ view: "workspaces", of: row.suiteId?.replace("@project:", "") }));
    if (!row.service)
      return row.owner !== "project" && primary(t().edit, () => navigate({ item: row.id, dialog: "edit" }));
    if (asksForSecret(problem)) return null;
    if (problem?.code === "sign-in-needed" && row.owner !== "harness")
      return primary(words.signIn, () => beginSignIn(false), signIn.isBusy);
    const again = () => {
      setRetry(Boolean(problem));
      return probe.run({ id: row.id });
    };
    return primary(problem ? words.retry : words.probe, again, probe.isBusy);
  }

  const ending =
    probe.value && (wasRetry ? (probe.value.diagnosis ? words.notReconnected : words.reconnected) : undefined);
  const diagnosis = (isUsable(row) && detail?.diagnosis) || probe.value?.diagnosis;
  const shownProblem = problem ?? probe.value?.diagnosis?.problem;
  const actions = (
    <>
      {detail?.signedIn && problem?.code !== "sign-in-needed" && (
        <Button look="quiet" onClick={() => setAsking(true)}>
          {words.reauthorize}
        </Button>
      )}
      {action()}
    </>
  );
  return (
    <HealthBand
      row={row}
      tag={row.service?.transport}
      ending={ending}
      problem={shownProblem}
      diagnosis={diagnosis}
      actions={actions}
    >
      {probe.value && !wasRetry && !probe.value.diagnosis && (
        <p>{words.answered(probe.value.tools, probe.value.milliseconds)}</p>
      )}
      {asksForSecret(problem) &&
        problem?.facts.names?.split(", ").map((name) => <SecretInput key={name} name={name} />)}
      {signIn.value && problem && (
        <a href={signIn.value.url} target="_blank" rel="noreferrer">
          {words.signInPage}
        </a>
      )}
      {[probe.error, signIn.error].map(
        (error) => error && !error.is("cancelled") && <RefusalBand key={error} error={error} />,
      )}
      {isAsking && (
        <Confirm
          title={words.reauthorizeTitle(row.name)}
          verb={words.reauthorize}
          onConfirm={() => beginSignIn(true)}
          onClose={() => setAsking(false)}
        >
          <p>{words.reauthorizeNote}</p>
        </Confirm>
      )}
    </HealthBand>
  );
}
