import { SCENARIOS } from "./scenarios.ts";

for (const [name, { run, quick }] of Object.entries(SCENARIOS)) {
  Deno.test(`stress: ${name}`, async () => void await run({ seed: 1, ...quick }));
}
