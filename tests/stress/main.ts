/** `deno task stress [--seed N] [scenario…]`: runs the scenarios at full size, and prints figures. */
import { parseArgs } from "node:util";
import { SCENARIOS } from "./scenarios.ts";

const { values, positionals } = parseArgs({
  args: Deno.args,
  options: { seed: { type: "string", default: "1" } },
  allowPositionals: true,
});
const seed = Number(values.seed);
const all = Object.keys(SCENARIOS);
if (!Number.isInteger(seed) || positionals.some((name) => !all.includes(name))) {
  console.error(`Usage: deno task stress [--seed N] [${all.join("] [")}]`);
  Deno.exit(2);
}

for (const name of positionals.length ? positionals : all) {
  const { run, full } = SCENARIOS[name];
  const began = Date.now();
  try {
    const figures = JSON.stringify(await run({ seed, ...full }));
    console.log(`${name}: ok in ${Math.round((Date.now() - began) / 1000)} s ${figures}`);
  } catch (error) {
    console.error(`${name}: FAILED with --seed ${seed}\n`, error);
    Deno.exitCode = 1;
  }
}
