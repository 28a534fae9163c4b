import { useState } from "preact/hooks";
import { t } from "../i18n";
import { get, post, Refused } from "../live/api";
import { announce } from "../live/changes";
import { useRead } from "../live/useRead";
import { Checkbox } from "./Checkbox";

/**
 * Offers to remove the secrets and sign-ins that only a server or a source uses. Call `forget` once that is removed.
 *
 * Nothing is ticked at first, since the removal can be undone and this cannot.
 */
export function useLeftovers(kind: "server" | "source", id: string) {
  const { value: left } = useRead(() => get("credentials/of", { kind, id }), id);
  const [ticked, setTicked] = useState<string[]>([]);
  const words = t().settings.secrets;
  const box = (key: string, label: string) => (
    <Checkbox
      key={key}
      label={label}
      isOn={ticked.includes(key)}
      onChange={(isOn) => setTicked(isOn ? [...ticked, key] : ticked.filter((other) => other !== key))}
    />
  );
  const offer = left && [
    ...left.secrets.map(({ name }) => box(name, words.alsoRemove(name))),
    ...left.signIns.map((row) => box(row.id, words.alsoSignOut(row.address))),
  ];
  async function forget(): Promise<true> {
    const secrets = ticked.filter((key) => left?.secrets.some(({ name }) => name === key));
    try {
      if (ticked.length > 0)
        await post("credentials/forget", { secrets, signIns: ticked.filter((key) => !secrets.includes(key)) });
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      announce(error);
    }
    return true;
  }
  return { offer, forget };
}
