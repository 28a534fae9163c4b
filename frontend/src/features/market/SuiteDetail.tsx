import { useState } from "preact/hooks";
import { t } from "../../i18n";
import { shortRevision, tokenCost } from "../../i18n/phrases";
import { get, type Refused } from "../../live/api";
import { change } from "../../live/changes";
import { closeDialog, navigate } from "../../live/route";
import { daemon, tables } from "../../live/tables";
import { useSlowOperation } from "../../live/useLasting";
import { useRead } from "../../live/useRead";
import { Button } from "../../ui/Button";
import { Confirm } from "../../ui/Confirm";
import { Dialog } from "../../ui/Dialog";
import { Facts } from "../../ui/Facts";
import { Gone } from "../../ui/Gone";
import { Problems, RefusalBand } from "../../ui/Problems";
import { Progress } from "../../ui/Progress";
import { Prose } from "../../ui/Prose";
import { Review } from "../../ui/Review";
import { Switch } from "../../ui/Switch";
import type { SuiteDetail as Detail, SuiteRow } from "../../wire/schema";
import { Contents, groupsOf } from "./Contents";
import { NO_ANSWERS, Options } from "./Options";
import { statusOf } from "./suiteStatus";

/** Shows the review before an install, and the report on an installed suite. */
export function SuiteDetail({ id }: { id: string }) {
  const row = tables.suites.value.get(id);
  return row ? <Report row={row} /> : <Gone id={id} />;
}

function Report({ row }: { row: SuiteRow }) {
  const words = t().market;
  const version = daemon.value?.scans;
  const { value: detail, error } = useRead(() => get("suite", { id: row.id }), version);
  const [isLeaving, setLeaving] = useState(false);
  const [leaveOut, setLeftOut] = useState<string[]>([]);
  const [answers, setAnswers] = useState(NO_ANSWERS);
  const [refusal, setRefusal] = useState<Refused>();
  const suites = [row.id];
  const install = async () =>
    (await change(
      "install",
      { suites: [{ id: row.id, fingerprint: detail?.fingerprint, leaveOut, ...answers }] },
      setRefusal,
    )) && closeDialog();
  const configure = async () =>
    (await change("suites/configure", { id: row.id, ...answers }, setRefusal)) && setAnswers(NO_ANSWERS);
  const isAnswered = answers !== NO_ANSWERS;
  const button = row.installed ? (
    <>
      <Button look="danger" disabled={!detail} onClick={() => setLeaving(true)}>
        {words.uninstall}
      </Button>
      {row.canRollBack && <Button onClick={() => change("rollback", { suites })}>{words.rollBack}</Button>}
      {isAnswered && <Button onClick={configure}>{t().save}</Button>}
      {row.update && (
        <Button look="primary" onClick={() => navigate({ item: row.id, dialog: "update" })}>
          {words.reviewUpdate}
        </Button>
      )}
    </>
  ) : (
    <>
      {row.remote && (
        <Button look={row.readable ? "plain" : "primary"} onClick={() => change("suites/fetch", { suites })}>
          {row.readable ? words.fetchAgain : words.fetch}
        </Button>
      )}
      {row.readable && (
        <Button look="primary" disabled={!detail?.row.readable} onClick={install}>
          {words.install}
        </Button>
      )}
    </>
  );
  const running = useSlowOperation(({ subjects }) => subjects[0] === row.id);
  const isExplained = detail?.options.some(({ key }) => refusal?.blames(key));
  return (
    <>
      <Dialog
        title={row.name}
        size="detail"
        onClose={closeDialog}
        control={row.installed && <Switch row={row} />}
        isDirty={isAnswered}
        note={row.installed ? undefined : row.readable ? words.installNote : row.remote ? words.fetchNote : undefined}
        status={running ? <Progress row={running} /> : refusal && !isExplained && <RefusalBand error={refusal} />}
        buttons={button}
      >
        <Overview row={row} detail={detail} />
        {row.description && (
          <p>
            <Prose text={row.description} />
          </p>
        )}
        <Problems problems={row.problems} />
        {error && <RefusalBand error={error} />}
        {detail?.row.readable && (
          <>
            <Review review={detail.review} />
            <Options options={detail.options} answers={answers} refusal={refusal} onChange={setAnswers} />
            <Contents detail={detail} row={row} leftOut={leaveOut} onLeaveOut={setLeftOut} />
          </>
        )}
      </Dialog>
      {isLeaving && detail && (
        <Confirm
          title={words.uninstallTitle(row.name)}
          verb={words.uninstall}
          acknowledgement={words.acknowledge}
          onConfirm={() => change("uninstall", { suites: [row.id] })}
          onClose={() => setLeaving(false)}
        >
          <p>{words.uninstallLeaves}</p>
          <Facts
            facts={groupsOf(detail).map(({ kind, items }) => [t().tabs[kind], t().list(items.map(({ name }) => name))])}
          />
        </Confirm>
      )}
    </>
  );
}

function Overview({ row, detail }: { row: SuiteRow; detail?: Detail }) {
  const words = t().market;
  const homepage = detail?.homepage ?? "";
  const link = (
    <a href={homepage} target="_blank" rel="noreferrer">
      {homepage}
    </a>
  );
  return (
    <Facts
      facts={[
        [t().resources.state, statusOf(row).state],
        [words.source, row.source],
        [words.livesAt, row.remote],
        [words.version, row.version],
        [words.revision, shortRevision(detail?.revision)],
        [words.author, detail?.author],
        [words.license, detail?.license],
        [words.homepage, /^https?:\/\//i.test(homepage) ? link : homepage],
        [words.folder, (row.installed || !detail?.revision) && detail?.folder],
        [words.cost, tokenCost(row.tokens)],
      ]}
    />
  );
}
