import "./Banners.css";
import { t } from "../i18n";
import { change } from "../live/changes";
import { connection } from "../live/socket";
import { daemon } from "../live/tables";
import { Band } from "../ui/Band";
import { Button } from "../ui/Button";
import { ProblemBand } from "../ui/Problems";

/** Shows a lost connection, and the problems that belong to no card. */
export function Banners() {
  return (
    <div class="banners stack" role="alert">
      {connection.value === "lost" && <Band tone="warn">{t().lost}</Band>}
      {daemon.value?.problems.map((problem) => (
        <ProblemBand
          key={problem.location + problem.message}
          problem={problem}
          actions={
            problem.code === "state-damaged" &&
            daemon.value?.restorable && <Button onClick={() => change("restore", {})}>{t().restore}</Button>
          }
        />
      ))}
    </div>
  );
}
