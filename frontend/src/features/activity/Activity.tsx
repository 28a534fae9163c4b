import { t } from "../../i18n";
import { describeOperation, progressOf } from "../../i18n/phrases";
import { closeDialog, hrefOf, navigate, route } from "../../live/route";
import { tables } from "../../live/tables";
import { Button } from "../../ui/Button";
import { Card, type Tone } from "../../ui/Card";
import { Dialog } from "../../ui/Dialog";
import { Empty } from "../../ui/Empty";
import { Facts } from "../../ui/Facts";
import { Gone } from "../../ui/Gone";
import { Problems } from "../../ui/Problems";
import { Cancel, Progress } from "../../ui/Progress";
import { Undo } from "../../ui/Undo";
import { View } from "../../ui/View";
import { VirtualList } from "../../ui/VirtualList";
import type { OperationRow } from "../../wire/schema";

const TONES: Record<OperationRow["phase"], Tone> = {
  running: "busy",
  done: "good",
  failed: "bad",
  cancelled: "idle",
  undone: "idle",
};

const timeOf = ({ at }: OperationRow) =>
  new Date(at * 1000).toLocaleString(t().locale, { dateStyle: "medium", timeStyle: "medium" });

export function Activity() {
  const rows = [...tables.operations.value.values()];
  const { item } = route.value;
  return (
    <View title={t().views.activity}>
      {rows.length === 0 ? (
        <Empty title={t().activity.empty} hint={t().activity.emptyHint}>
          <Button onClick={() => navigate({ view: "library", tab: "market" })}>{t().resources.openMarket}</Button>
        </Empty>
      ) : (
        <VirtualList rows={rows} layout="list">
          {(row) => <OperationCard row={row} />}
        </VirtualList>
      )}
      {item && <OperationDetail id={item} />}
    </View>
  );
}

function OperationCard({ row }: { row: OperationRow }) {
  const detail = row.progress ? progressOf(row.progress) : row.problem && t().problem(row.problem).message;
  return (
    <Card
      name={describeOperation(row)}
      href={hrefOf({ item: row.id })}
      tone={TONES[row.phase]}
      state={t().phases[row.phase]}
      description={[detail, timeOf(row)].filter(Boolean).join(" · ")}
      origin={`#${row.id}`}
      control={row.phase === "running" ? <Cancel row={row} /> : row.undoable && <Undo row={row} />}
    />
  );
}

function OperationDetail({ id }: { id: string }) {
  const row = tables.operations.value.get(id);
  if (!row) return <Gone id={`#${id}`} />;
  return (
    <Dialog title={`#${id}`} size="form" onClose={closeDialog} control={row.undoable && <Undo row={row} />}>
      <p>{describeOperation(row)}</p>
      <Facts
        facts={[
          [t().resources.state, t().phases[row.phase]],
          [t().activity.when, timeOf(row)],
        ]}
      />
      {row.phase === "running" && <Progress row={row} />}
      <Problems problems={row.problem ? [row.problem] : []} />
    </Dialog>
  );
}
