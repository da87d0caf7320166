/** `deno task bench [name…]`: runs us and the peers in turn, and prints a Markdown table. */
import { cpus, loadavg, totalmem } from "node:os";
import { installPackages } from "../../scripts/toolchain.ts";
import { calls, coverage, flow, screenshot } from "./browser.ts";
import { diff } from "./diff.ts";
import { checked, edit, huge, read } from "./files.ts";
import { libraries } from "./libraries.ts";
import type { Benchmark } from "./measure.ts";
import { heap, polling, rendering, script, steady, writes } from "./overhead.ts";
import { PROJECT } from "./peers.ts";
import { component, scaling, tree } from "./queries.ts";
import { shell } from "./shell.ts";
import { search } from "./search.ts";
import { idle, spawn } from "./startup.ts";
import { tables } from "./tables.ts";

const BENCHMARKS: Record<string, Benchmark> = {
  spawn,
  idle,
  shell,
  flow,
  coverage,
  calls,
  screenshot,
  tree,
  scaling,
  tables,
  component,
  libraries,
  rendering,
  writes,
  steady,
  polling,
  heap,
  script,
  edit,
  read,
  checked,
  huge,
  search,
  diff,
};

const names = Object.keys(BENCHMARKS);
const unknown = Deno.args.find((name) => !names.includes(name));
if (unknown) {
  console.error(`No benchmark is called "${unknown}". There are: ${names.join(", ")}.`);
  Deno.exit(2);
}

await installPackages(PROJECT);
console.log(
  `${cpus().length} cores of ${cpus()[0].model}, ${Math.round(totalmem() / 1e9)} GB, ` +
    `load ${loadavg()[0].toFixed(1)}, Deno ${Deno.version.deno}. Medians, with quartiles.\n`,
);
const print = (...cells: string[]) => console.log(`| ${cells.join(" | ")} |`);
print("Work", "vuesonde", "Beside", "Result", "Target", "Holds");
print(...Array(6).fill("---"));
for (const name of Deno.args.length ? Deno.args : names) {
  try {
    for await (const { work, ours, beside = "", result, target, holds } of BENCHMARKS[name]()) {
      print(work, ours, beside, result, target, holds ? "yes" : "**no**");
      if (!holds) Deno.exitCode = 1;
    }
  } catch (error) {
    console.error(`The benchmark "${name}" failed:`, error);
    Deno.exitCode = 1;
  }
}
console.log(`\nIt took ${Math.round(performance.now() / 1000)} s.`);
