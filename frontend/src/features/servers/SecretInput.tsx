import "./SecretInput.css";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { t } from "../../i18n";
import { change } from "../../live/changes";
import { Button } from "../../ui/Button";

/** Stores a secret and never shows one: the box starts empty, and is emptied as soon as the value is stored. */
export function SecretInput({ name, children }: { name: string; children?: ComponentChildren }) {
  const [value, setValue] = useState("");
  const store = async () => value && (await change("secrets/set", { name, value: value.trim() })) && setValue("");
  return (
    <div class="secret-input row">
      <code class="clipped">{name}</code>
      {children}
      <input
        type="password"
        class="grows"
        autocomplete="new-password"
        aria-label={t().servers.secretOf(name)}
        value={value}
        onInput={(event) => setValue(event.currentTarget.value)}
        onKeyDown={(event) => event.key === "Enter" && store()}
      />
      <Button disabled={!value} onClick={store}>
        {t().servers.setSecret}
      </Button>
    </div>
  );
}
