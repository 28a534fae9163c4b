/** Registers our tools, either for one session or, given no session, for all. */
import type { ToolPlan } from "../../../src/wire/schema";
import type { Handles, Session, ToolCall } from "./handles";
import type { Dispose } from "./lifetime";
import { textBlocks } from "./messages";
import type { NestedOutcome } from "./toolPipeline";
import type { Execution, McpClientModule, ToolDefinition, With } from "./types";

type Input = Record<string, unknown>;

interface Tool<Result> {
  name: string;
  description: string;
  parameters: object;
  /** Says whether a call may run beside others. Without this, none may. */
  isConcurrencySafe?(input: Input): boolean;
  run(input: Input, call: ToolCall): Promise<Result>;
}

/** A program's call has an id of its own under that of `run_code`. A relayed call keeps the id of the relay. */
function isFromProgram({ callId, rootCallId = callId }: Execution): boolean {
  return rootCallId !== callId;
}

export class ToolDefinitions {
  private mcpModule: McpClientModule | undefined;

  constructor(
    private readonly ctx: With<"tools" | "loader">,
    private readonly handles: Handles,
  ) {}

  addTextTool(session: Session | undefined, { run, ...tool }: Tool<string>): Dispose | undefined {
    return this.register(session, {
      ...tool,
      output: { schema: { type: "string" }, render: (_input: unknown, text: string) => textBlocks(text) },
      execute: (input: Input, execution: Execution) => run(input, this.handles.call(execution)),
    });
  }

  /** Adds a tool that passes on another's outcome. A program gets its value, and the model its content and images. */
  addRelayTool(session: Session, { run, ...tool }: Tool<NestedOutcome>): Dispose | undefined {
    const contents = new WeakMap<Execution, NestedOutcome["content"]>();
    return this.register(session, {
      ...tool,
      output: { schema: {}, render: (_input: unknown, value: unknown) => textBlocks(JSON.stringify(value)) },
      execute: async (input: Input, execution: Execution) => {
        const { isError, errorMessage, content, value } = await run(input, this.handles.call(execution));
        if (isError) throw new Error(errorMessage);
        contents.set(execution, content);
        return value;
      },
      projectContent: (execution: Execution) => contents.get(execution),
    });
  }

  /** Loads the code that `addServerTool` needs, which is slow. */
  async loadServerSupport(): Promise<void> {
    this.mcpModule ??= await this.ctx.loader.import("@deepseek-ai/dsh-mcp-client");
  }

  /** Adds an MCP server's tool, whose `run` gives an MCP result. Adds nothing until `loadServerSupport` is done. */
  addServerTool(
    session: Session | undefined,
    { name, rawName, description, inputSchema, outputSchema, readOnly }: ToolPlan,
    run: (input: object, call: ToolCall, isFromProgram: boolean) => Promise<unknown>,
  ): Dispose | undefined {
    const definition = this.mcpModule?.createMcpToolDefinition(this.ctx, {
      name,
      rawName,
      description,
      inputSchema,
      outputSchema: outputSchema ?? undefined,
      call: (input, execution) => run(input, this.handles.call(execution), isFromProgram(execution)),
    });
    return definition && this.register(session, { ...definition, isConcurrencySafe: () => readOnly });
  }

  private register<Definition extends ToolDefinition>(session: Session | undefined, definition: Definition) {
    return this.handles.contextFor(session, this.ctx).get("tools")?.register(definition);
  }
}
