import { t } from "../i18n";
import { valueWords } from "../i18n/values";
import type { Review as Findings } from "../wire/schema";
import { Band } from "./Band";
import { Facts } from "./Facts";
import { Problems } from "./Problems";

/** Shows what a suite would run, reach and be given, and what looks wrong with it. */
export function Review({ review: { runs, hosts, secrets, hookSecrets, findings } }: { review: Findings }) {
  const words = t().market;
  const lines = (texts: string[]) =>
    texts.length > 0 &&
    [...new Set(texts)].map((text) => (
      <p key={text}>
        <code>{text}</code>
      </p>
    ));
  return (
    <section
      class="stack"
      aria-label={words.review}
      hidden={runs.length + hosts.length + hookSecrets.length + findings.length === 0}
    >
      <Problems problems={findings} />
      {runs.length + hosts.length + hookSecrets.length > 0 && (
        <Band tone="warn">
          <p>{words.runsNote}</p>
          <Facts
            facts={[
              [words.runs, lines(runs.map(({ name, command }) => `${name}: ${command}`))],
              [words.reaches, lines(hosts)],
              [words.isGiven, lines(secrets.map(({ name, goesTo }) => `${name} → ${goesTo}`))],
              [valueWords().hooksGet, lines(hookSecrets)],
            ]}
          />
        </Band>
      )}
    </section>
  );
}
