import { useState } from "preact/hooks";
import { t } from "../../i18n";
import { useCall } from "../../live/useCall";
import { Confirm } from "../../ui/Confirm";
import type { ToolView } from "../../wire/schema";
import type { Json } from "../../wire/words";
import { ArgumentsForm } from "./ArgumentsForm";
import { Result } from "./Result";

export function ToolTrial({ id, tool, canRun }: { id: string; tool: ToolView; canRun: boolean }) {
  const words = t().servers;
  const call = useCall("mcp-servers/call");
  const [unconfirmed, setUnconfirmed] = useState<Json>();
  const run = (values: Json) => void call.run({ id, tool: tool.name, arguments: values, confirmed: !tool.readOnly });
  return (
    <div class="trial">
      <ArgumentsForm
        schema={tool.inputSchema}
        verb={t().run}
        disabled={!canRun || call.isBusy}
        onSubmit={tool.readOnly ? run : setUnconfirmed}
      />
      <Result {...call} />
      {unconfirmed && (
        <Confirm
          title={words.runTitle(tool.name)}
          verb={t().run}
          isHarmless
          onConfirm={async () => {
            run(unconfirmed);
            return true;
          }}
          onClose={() => setUnconfirmed(undefined)}
        >
          <p>{words.runNote}</p>
          <pre>{JSON.stringify(unconfirmed, null, 2)}</pre>
        </Confirm>
      )}
    </div>
  );
}
