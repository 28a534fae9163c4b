/** Expands URI templates (RFC 6570), for variables that are plain text. */
import type { Json } from "../../wire/words";

const EXPRESSION = /\{([+#./;?&]?)([^}]+)\}/g;
/** Says what each operator puts first and between its values, and whether it names them. */
const OPERATORS: Record<string, [first: string, between: string, isNamed: boolean]> = {
  "#": ["#", ",", false],
  ".": [".", ".", false],
  "/": ["/", "/", false],
  ";": [";", ";", true],
  "?": ["?", "&", true],
  "&": ["&", "&", true],
};

const namesIn = (list: string) => list.split(",").map((name) => name.replace(/[*:].*/, ""));

export const variablesOf = (template: string) =>
  [...template.matchAll(EXPRESSION)].flatMap(([, , list = ""]) => namesIn(list));

export function expand(template: string, values: Json): string {
  return template.replace(EXPRESSION, (_, operator: string, list: string) => {
    const [first, between, isNamed] = OPERATORS[operator] ?? ["", ",", false];
    const encode = operator === "+" || operator === "#" ? encodeURI : encodeURIComponent;
    const given = namesIn(list).filter((name) => Object.hasOwn(values, name));
    const parts = given.map((name) => (isNamed ? `${name}=` : "") + encode(String(values[name])));
    return parts.length > 0 ? first + parts.join(between) : "";
  });
}
