import "./Overlay.css";
import { useEffect, useState } from "preact/hooks";
import { t } from "../i18n";
import { runningOperations } from "../live/tables";
import { changing } from "../live/waiting";
import { Modal } from "./Modal";
import { Progress } from "./Progress";

const TIP_MS = 3200;

/** Covers the whole page, open dialogs too, while a change is slow. */
export function Overlay() {
  return changing.stage.value === "quiet" ? null : <Cover />;
}

function Cover() {
  const [turn, setTurn] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTurn((earlier) => earlier + 1), TIP_MS);
    return () => clearInterval(timer);
  }, []);
  const { working, overdue, tips } = t().waiting;
  const running = runningOperations.value.find(({ action }) => action === "install");
  return (
    <Modal class="overlay" label={working}>
      {() => (
        <div class="stack" role="status">
          <strong class="row">
            <span class="spinner" />
            {working}
          </strong>
          {running && <Progress row={running} />}
          {changing.stage.value === "overdue" && <p>{overdue}</p>}
          <p key={turn} class="overlay-tip muted">
            {tips[turn % tips.length]}
          </p>
        </div>
      )}
    </Modal>
  );
}
