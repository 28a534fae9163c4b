import { useState } from "preact/hooks";
import { t } from "../../i18n";
import { tokenCost } from "../../i18n/phrases";
import { get } from "../../live/api";
import { change } from "../../live/changes";
import { navigate } from "../../live/route";
import { daemon, tables } from "../../live/tables";
import { useRead } from "../../live/useRead";
import { Button } from "../../ui/Button";
import { Confirm } from "../../ui/Confirm";
import { Dialog } from "../../ui/Dialog";
import { Facts } from "../../ui/Facts";
import { Gone } from "../../ui/Gone";
import { Band, Problems, RefusalBand } from "../../ui/Problems";
import { Switch } from "../../ui/Switch";
import type { SuiteDetail as Detail, SuiteRow } from "../../wire/schema";
import { Contents, groupsOf } from "./Contents";
import { standingOf } from "./standing";

const SHORT_REVISION = 12;

/** The review before an install, and the report on an installed suite. */
export function SuiteDetail({ id }: { id: string }) {
  const row = tables.suites.value.get(id);
  return row ? <Report row={row} /> : <Gone id={id} />;
}

function Report({ row }: { row: SuiteRow }) {
  const words = t().market;
  const version = daemon.value?.scans;
  const { value: detail, error } = useRead(() => get("suite", { id: row.id }), version);
  const [isLeaving, setLeaving] = useState(false);
  const close = () => navigate({});
  const install = async () =>
    (await change("install", { suites: [{ id: row.id, fingerprint: detail?.fingerprint }] })) && close();
  const button = row.installed ? (
    <Button look="danger" disabled={!detail} onClick={() => setLeaving(true)}>
      {words.uninstall}
    </Button>
  ) : (
    row.installable && (
      <Button look="primary" disabled={!detail} onClick={install}>
        {words.install}
      </Button>
    )
  );
  return (
    <>
      <Dialog
        title={row.name}
        size="detail"
        onClose={close}
        control={row.installed && <Switch row={row} />}
        note={row.installed ? undefined : words.installNote}
        buttons={() => button}
      >
        <Overview row={row} detail={detail} />
        {row.description && <p>{row.description}</p>}
        {row.remote && <Band tone="idle">{words.remoteNote(row.remote)}</Band>}
        <Problems problems={row.problems} />
        {error && <RefusalBand error={error} />}
        {detail && row.installable && <Contents detail={detail} />}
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
        [t().resources.state, standingOf(row).state],
        [words.source, row.source],
        [words.version, row.version],
        [words.revision, detail?.revision?.slice(0, SHORT_REVISION)],
        [words.author, detail?.author],
        [words.license, detail?.license],
        [words.homepage, /^https?:\/\//i.test(homepage) ? link : homepage],
        [words.folder, (row.installed || !detail?.revision) && detail?.folder],
        [words.cost, tokenCost(row.tokens)],
      ]}
    />
  );
}
