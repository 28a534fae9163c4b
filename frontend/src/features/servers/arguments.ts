/** Converts between a JSON Schema's properties, what a user types for each, and the arguments that are sent. */
import { isObject, parsed } from "../../ui/json";
import type { Json } from "../../wire/words";

export interface Parameter {
  name: string;
  description: string;
  required: boolean;
  /** `choice` has its `choices` as JSON. Whatever is not a plain scalar is typed as `json`. */
  kind: "text" | "number" | "choice" | "json";
  choices: string[];
  placeholder: string;
}

export type Typed = Record<string, string>;
export type Fault = "required" | "notNumber" | "notJson";

export function parametersOf(schema: Json): Parameter[] {
  const required = Array.isArray(schema.required) ? schema.required : [];
  return Object.entries(isObject(schema.properties) ? schema.properties : {}).map(([name, written]) => {
    const outer = isObject(written) ? written : {};
    // An optional argument is often written as "this, or null".
    const options = Array.isArray(outer.anyOf) ? outer.anyOf.filter((option) => option?.type !== "null") : [];
    const part: Json = options.length === 1 && isObject(options[0]) ? { ...options[0], ...outer } : outer;
    const [type, ...others] = [part.type].flat().filter((each) => each !== "null");
    const values = Array.isArray(part.enum) ? part.enum : type === "boolean" ? [true, false] : [];
    const scalar =
      others.length > 0
        ? "json"
        : type === "string"
          ? "text"
          : type === "number" || type === "integer"
            ? "number"
            : "json";
    return {
      name,
      description: typeof part.description === "string" ? part.description : "",
      required: required.includes(name),
      kind: values.length > 0 ? "choice" : scalar,
      choices: values.map((value) => JSON.stringify(value)),
      placeholder:
        part.default === undefined ? (scalar === "json" ? String(type ?? "JSON") : "") : textOf(part.default, scalar),
    };
  });
}

/** Converts typed texts to arguments. What is left empty is not sent, so the server's own default applies. */
export function argumentsOf(parameters: Parameter[], typed: Typed): { values: Json; faults: Record<string, Fault> } {
  const values: Json = {};
  const faults: Record<string, Fault> = {};
  for (const { name, kind, required } of parameters) {
    const text = Object.hasOwn(typed, name) ? (typed[name] ?? "") : "";
    const value = kind === "text" ? text : kind === "number" ? Number(text) : parsed(text);
    if (kind === "text" ? text === "" : text.trim() === "") {
      if (required) faults[name] = "required";
    } else if (kind === "number" && !Number.isFinite(value)) faults[name] = "notNumber";
    else if (value === undefined) faults[name] = "notJson";
    else values[name] = value;
  }
  return { values, faults };
}

export function typedOf(parameters: Parameter[], values: Json): Typed {
  const given = parameters.filter(({ name }) => Object.hasOwn(values, name));
  return Object.fromEntries(given.map(({ name, kind }) => [name, textOf(values[name], kind)]));
}

function textOf(value: unknown, kind: Parameter["kind"]): string {
  return kind === "text" && typeof value === "string" ? value : JSON.stringify(value);
}
