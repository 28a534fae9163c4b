// A harness plugin that calls each named tool in turn through the harness's pipeline, and prints the times.
export const inject = ["tools"];

export function apply(ctx, { names, message, calls, inSession }) {
  ctx.on("agent/pre-step", async (...event) => {
    const { signal } = new AbortController();
    const agent = inSession ? event[0].agent : undefined;
    const times = names.map(() => []);
    for (let call = 0; call < calls; call++) {
      for (const [index, name] of names.entries()) {
        const start = performance.now();
        const result = await ctx.tools.execute({ callId: `${name}-${call}`, name, arguments: { message }, signal, agent });
        times[index].push((performance.now() - start) / 1000);
        if (result.isError) throw new Error(JSON.stringify(result.content));
      }
    }
    console.error(`times ${JSON.stringify(times)}`);
    return event.at(-1)();
  });
}
