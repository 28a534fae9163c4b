import "./ServerForm.css";
import type { ComponentChildren } from "preact";
import { t } from "../../i18n";
import type { Refused } from "../../live/api";
import { Button } from "../../ui/Button";
import { Disclosure } from "../../ui/Disclosure";
import { Field, FieldNote } from "../../ui/Field";
import { Segmented } from "../../ui/Segmented";
import type { Pastes } from "../../ui/usePastes";
import type { ServerConfig } from "../../wire/schema";
import { type Draft, draftOf, faultsOf } from "./draft";
import { Pairs } from "./Pairs";
import { TEMPLATES } from "./templates";

interface Props {
  draft: Draft;
  stored: ServerConfig;
  /** The server will be a row of the harness's own client, which knows nothing of our secrets and policy. */
  isHarnessRow: boolean;
  refusal?: Refused;
  pastes: Pastes;
  /** These fields ask which values are secrets. */
  values: ComponentChildren;
  onChange(draft: Draft): void;
  /** Children go at the end of the Advanced part. */
  children?: ComponentChildren;
}

export function ServerForm({ draft, stored, isHarnessRow, refusal, pastes, values, onChange, children }: Props) {
  const words = t().servers;
  const isNew = stored.id === null;
  const faults = faultsOf(draft, isNew);
  const isStartupFixed = stored.backend === "harness" || isHarnessRow;
  const text = (name: "name" | "command" | "args" | "cwd" | "url" | "toolCall" | "startup") => ({
    name,
    label: name === "name" ? t().name : words[name],
    value: draft[name],
    refusal,
    // An empty field is not scolded. It only keeps Save disabled.
    error: draft[name] && faults[name] ? words[faults[name]] : undefined,
    onChange: (value: string) => onChange({ ...draft, [name]: value }),
  });
  const pairs = (name: "env" | "headers") => (
    <Pairs
      name={name}
      pairs={draft[name]}
      error={faults[name] && words[faults[name]]}
      refusal={refusal}
      onChange={(value) => onChange({ ...draft, [name]: value })}
    />
  );

  return (
    <>
      {isNew && (
        <fieldset class="templates row" aria-label={words.startFrom}>
          <span class="muted">{words.startFrom}</span>
          {Object.entries(TEMPLATES).map(([name, config]) => (
            <Button key={name} look="quiet" onClick={() => onChange(draftOf(name, config))}>
              {name}
            </Button>
          ))}
        </fieldset>
      )}
      <Field {...text("name")} disabled={!isNew} autofocus={isNew} onPaste={pastes.onPaste} />
      {pastes.beside("name")}
      <div class="field">
        <span aria-hidden="true">{words.transport}</span>
        <div class="row">
          <Segmented
            label={words.transport}
            options={words.transports}
            value={draft.transport}
            onChange={(transport) => onChange({ ...draft, transport })}
          />
        </div>
        <FieldNote name="type" hint={words.transportHints[draft.transport]} refusal={refusal} />
      </div>
      {draft.transport === "stdio" ? (
        <>
          <Field {...text("command")} hint={words.pasteHint} onPaste={pastes.onPaste} />
          {pastes.beside("command", "url")}
          <Field {...text("args")} hint={words.argsHint} rows={3} />
          {pairs("env")}
        </>
      ) : (
        <>
          <Field {...text("url")} onPaste={pastes.onPaste} />
          {pastes.beside("command", "url")}
          {pairs("headers")}
        </>
      )}
      {values}
      <Disclosure
        summary={words.advanced}
        isForcedOpen={Boolean(faults.toolCall || faults.startup || refusal?.blames("cwd"))}
      >
        {draft.transport === "stdio" && <Field {...text("cwd")} />}
        <Field
          {...text("toolCall")}
          placeholder={String(inherited(stored, "toolCallTimeoutMs"))}
          hint={words.inheritHint}
        />
        <Field
          {...text("startup")}
          placeholder={String(inherited(stored, "startupTimeoutMs"))}
          disabled={isStartupFixed}
          hint={isStartupFixed ? words.fixedStartup : words.inheritHint}
        />
        {isStartupFixed && draft.startup && (
          <div>
            <Button onClick={() => onChange({ ...draft, startup: "" })}>{words.clearStored}</Button>
          </div>
        )}
        {children}
      </Disclosure>
    </>
  );
}

const inherited = ({ policy }: ServerConfig, name: "toolCallTimeoutMs" | "startupTimeoutMs") =>
  policy[name].suite ?? policy[name].default;
