import { useState } from "preact/hooks";
import { t } from "../../i18n";
import { change } from "../../live/changes";
import { daemon, tables } from "../../live/tables";
import { Button } from "../../ui/Button";
import { Confirm } from "../../ui/Confirm";
import { Sentence } from "../../ui/Sentence";

export function Harness() {
  const words = t().settings;
  return (
    <section class="stack">
      <h2>{words.harness}</h2>
      <Link />
      {[...tables.harnesses.value.values()].map(({ id, profile, version, pid }) => (
        <p key={id} class="row muted">
          <span class="dot" data-tone="good" />
          {words.connection(profile, version, pid)}
        </p>
      ))}
    </section>
  );
}

function Link() {
  const words = t().settings;
  const [isAsking, setAsking] = useState(false);
  const isLinked = daemon.value?.linked;
  return (
    <div class="row">
      <Sentence class="grows" text={isLinked ? words.linked : words.unlinked} />
      <Button onClick={() => (isLinked ? setAsking(true) : change("set-linked", { linked: true }))}>
        {isLinked ? words.unlink : words.link}
      </Button>
      {isAsking && (
        <Confirm
          title={words.unlinkTitle}
          verb={words.unlink}
          onConfirm={() => change("set-linked", { linked: false })}
          onClose={() => setAsking(false)}
        >
          <p>{words.unlinkNote}</p>
        </Confirm>
      )}
    </div>
  );
}
