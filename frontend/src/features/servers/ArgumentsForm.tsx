import { useState } from "preact/hooks";
import { t } from "../../i18n";
import { Button } from "../../ui/Button";
import { Field } from "../../ui/Field";
import { isObject, parsed } from "../../ui/json";
import { NotationSwitch } from "../../ui/NotationSwitch";
import type { Json } from "../../wire/words";
import { argumentsOf, type Parameter, parametersOf, type Typed, typedOf } from "./arguments";

interface Props {
  schema: Json;
  verb: string;
  disabled: boolean;
  onSubmit(values: Json): void;
}

/** Builds a form from a schema, with a JSON view for whatever the form cannot say. */
export function ArgumentsForm({ schema, verb, disabled, onSubmit }: Props) {
  const words = t().servers;
  const parameters = parametersOf(schema);
  const [typed, setTyped] = useState<Typed>({});
  const [json, setJson] = useState<string>();
  const [wasTried, setTried] = useState(false);
  const { values, faults } = argumentsOf(parameters, typed);
  const fromJson = json === undefined ? undefined : parsed(json);

  function show(view: "form" | "json"): void {
    if (view === "json") setJson(json ?? JSON.stringify(values, null, 2));
    else if (isObject(fromJson)) {
      setTyped(typedOf(parameters, fromJson));
      setJson(undefined);
    }
  }

  function submit(event: Event): void {
    event.preventDefault();
    setTried(true);
    if (json === undefined ? Object.keys(faults).length === 0 : isObject(fromJson))
      onSubmit(isObject(fromJson) ? fromJson : values);
  }

  const errorOf = (name: string) => {
    const fault = Object.hasOwn(faults, name) && faults[name];
    if (fault === "notJson") return t().notJson;
    return fault && (wasTried || fault !== "required") ? words[fault] : undefined;
  };
  return (
    <form class="stack" aria-label={t().input} onSubmit={submit}>
      <div class="row">
        <NotationSwitch label={t().input} isJson={json !== undefined} onChange={show} />
        <span class="grows" />
        <Button look="primary" type="submit" disabled={disabled}>
          {verb}
        </Button>
      </div>
      {json !== undefined ? (
        <Field
          name="arguments"
          label={words.args}
          rows={8}
          value={json}
          error={isObject(fromJson) ? undefined : t().notJson}
          onChange={setJson}
        />
      ) : (
        parameters.map((parameter) => (
          <Argument
            key={parameter.name}
            parameter={parameter}
            value={Object.hasOwn(typed, parameter.name) ? (typed[parameter.name] ?? "") : ""}
            error={errorOf(parameter.name)}
            onChange={(text) => setTyped({ ...typed, [parameter.name]: text })}
          />
        ))
      )}
      {json === undefined && parameters.length === 0 && <p class="muted">{words.noArguments}</p>}
    </form>
  );
}

function Argument(props: { parameter: Parameter; value: string; error?: string; onChange(text: string): void }) {
  const { parameter, ...rest } = props;
  const { name, description, required, kind, choices, placeholder } = parameter;
  const options =
    kind === "choice" ? ["", ...choices].map((value) => ({ value, label: String(parsed(value) ?? value) })) : undefined;
  return (
    <Field
      {...rest}
      name={name}
      label={required ? `${name} *` : name}
      hint={description}
      placeholder={placeholder}
      rows={kind === "json" ? 3 : undefined}
      options={options}
    />
  );
}
