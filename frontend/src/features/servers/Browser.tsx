import { useEffect } from "preact/hooks";
import { t } from "../../i18n";
import { useCall } from "../../live/useCall";
import { Button } from "../../ui/Button";
import { Disclosure } from "../../ui/Disclosure";
import { isObject } from "../../ui/json";
import type { PromptView, ServerDetail } from "../../wire/schema";
import type { Json } from "../../wire/words";
import { ArgumentsForm } from "./ArgumentsForm";
import { Result } from "./Result";
import { expand, variablesOf } from "./uriTemplate";

const LISTS = [
  { title: "resources", method: "resources/list", key: "resources" },
  { title: "templates", method: "resources/templates/list", key: "resourceTemplates" },
] as const;

/** Lists a server's prompts, resources and templates. Nothing is fetched, or started, until a row is opened. */
export function Browser({ detail }: { detail: ServerDetail }) {
  const words = t().servers;
  if (!detail.hasResources && detail.prompts.length === 0) return null;
  return (
    <div>
      {detail.prompts.length > 0 && (
        <Disclosure summary={words.prompts}>
          <div>
            {detail.prompts.map((prompt) => (
              <Disclosure
                key={prompt.name}
                summary={<Summary name={`/${prompt.command}`} about={prompt.description} />}
              >
                <Prompt id={detail.id} prompt={prompt} />
              </Disclosure>
            ))}
          </div>
        </Disclosure>
      )}
      {detail.hasResources &&
        LISTS.map((list) => (
          <Disclosure key={list.key} summary={words[list.title]}>
            <Listing id={detail.id} list={list} />
          </Disclosure>
        ))}
    </div>
  );
}

function Summary({ name, about }: { name: string; about: string }) {
  return (
    <>
      <strong class="clipped">{name}</strong>
      <span class="grows clipped muted">{about}</span>
    </>
  );
}

function Prompt({ id, prompt }: { id: string; prompt: PromptView }) {
  const call = useCall("mcp-servers/browse");
  const read = (values: Json) =>
    void call.run({ id, method: "prompts/get", params: { name: prompt.name, arguments: values } });
  return (
    <div class="trial">
      <ArgumentsForm schema={prompt.inputSchema} verb={t().servers.read} disabled={call.isBusy} onSubmit={read} />
      <Result {...call} />
    </div>
  );
}

function Listing({ id, list }: { id: string; list: (typeof LISTS)[number] }) {
  const call = useCall("mcp-servers/browse");
  const load = (params: Json) => void call.run({ id, method: list.method, params });
  useEffect(() => load({}), []);
  const { [list.key]: items, nextCursor: cursor } = call.value?.result ?? {};
  if (!Array.isArray(items)) return <Result {...call} />;
  return (
    <div>
      {items.length === 0 && <p class="muted">{t().none}</p>}
      {items.filter(isObject).map(({ name, uri, uriTemplate }) => (
        <Disclosure
          key={uri ?? uriTemplate}
          summary={<Summary name={String(name)} about={String(uri ?? uriTemplate)} />}
        >
          <Reader id={id} address={String(uri ?? uriTemplate)} isTemplate={uri === undefined} />
        </Disclosure>
      ))}
      {typeof cursor === "string" && (
        <Button look="quiet" onClick={() => load({ cursor })}>
          {t().servers.nextPage}
        </Button>
      )}
    </div>
  );
}

function Reader({ id, address, isTemplate }: { id: string; address: string; isTemplate: boolean }) {
  const call = useCall("mcp-servers/browse");
  const read = (uri: string) => void call.run({ id, method: "resources/read", params: { uri } });
  useEffect(() => (isTemplate ? undefined : read(address)), []);
  if (!isTemplate) return <Result {...call} />;
  const schema = { properties: Object.fromEntries(variablesOf(address).map((name) => [name, { type: "string" }])) };
  return (
    <div class="trial">
      <ArgumentsForm
        schema={schema}
        verb={t().servers.read}
        disabled={call.isBusy}
        onSubmit={(values) => read(expand(address, values))}
      />
      <Result {...call} />
    </div>
  );
}
