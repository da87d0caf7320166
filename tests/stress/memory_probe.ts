/** Preloaded into a server under stress. On SIGUSR2 it collects garbage and reports its memory. */
Deno.addSignalListener("SIGUSR2", async () => {
  // What is held weakly, or by a finalizer, goes only in a later turn.
  for (let round = 0; round < 3; round++) {
    gc();
    await new Promise((resolve) => setTimeout(resolve, 10));
  }
  const { heapUsed, external, rss } = Deno.memoryUsage();
  const mb = (bytes) => Math.round(bytes / 1e3) / 1e3;
  const figures = { live: mb(heapUsed + external), resident: mb(rss) };
  console.error(`memory ${JSON.stringify(figures)}`);
});
