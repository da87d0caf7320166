/** A long run of mixed calls on a real page, with the memory of both ends measured on the way. */
import assert from "node:assert/strict";
import { launchBrowser } from "../../scripts/toolchain.ts";
import { openTab, servePage, until } from "../support/app.ts";
import { seeded } from "../support/editor.ts";
import { freePort, startServer } from "../support/mcp.ts";
import { assertSound, MEASURED, memoryOf, vueCalls } from "./support.ts";

const filepath = "notes.txt";
const FILE_WORK = [
  [["skim", { filepath: "src/App.vue" }]],
  [["search_files", { text: "tall\\w", regex: true, dirpath: "src" }]],
  [["listdir", { dirpath: "src" }]],
  [["find_function", { filepath: "src/store.js", function_name: "note" }]],
  [["find_line", { filepath, search_text: "one" }]],
  [["select", { filepath, start: 1, end: 1 }], ["overwrite", { new_lines: ["1"] }], ["cancel", {}]],
  [["replace_text", { filepath, old_text: "one", new_text: "1", apply: true }], ["undo", {}]],
];
/** These wait for the page or the dev server to come to rest, so they are asked less often. */
const SLOW = /interact|navigate|check_edit|replace_|vue_run/;
/** In MB. Logs and caches that are still filling up to their bounds fit in this. */
const MAX_GROWTH = 3;
/** That bound hides a leak in a short run, so calls that fill no log are also weighed one by one. */
const WEIGHED = [
  ["vue_component_tree", {}],
  ["vue_inspect_component", { uid: "App" }],
  ["vue_store_state", { store: "tally" }],
  ["skim", { filepath: "src/App.vue" }],
];
const WEIGHED_ROUNDS = 50;
/** Less than keeping each request or reply would take. */
const MAX_BYTES_PER_CALL = 200;

export async function soak({ seed, calls }) {
  const random = seeded(seed);
  const port = freePort();
  await using dev = await servePage("tally", { port });
  Deno.writeTextFileSync(`${dev.root}/${filepath}`, "one\ntwo\n");
  await using server = await startServer({ root: dev.root, port, permissions: MEASURED });
  await using browser = await launchBrowser();
  const page = await openTab(browser, dev.url);
  const devtools = await page.context().newCDPSession(page);
  await until(async () => (await server.call("vue_component_tree")).text, /App#/);

  const work = [...(await vueCalls(server)).map((call) => [call]), ...FILE_WORK];
  const mix = work.flatMap((steps) => Array(SLOW.test(steps[0][0]) ? 1 : 10).fill(steps));
  let made = 0;
  async function run(steps) {
    for (const [name, args] of steps) assertSound(name, await server.ok(name, args));
    // A failure takes another road through the code.
    if (!random.int(0, 9)) await server.fails("vue_inspect_component", { uid: `Gone${made++}` });
    made += steps.length;
  }
  for (const steps of work) await run(steps);

  /** In MB, after a collection. */
  async function weigh() {
    const { live, resident } = await memoryOf(server);
    await devtools.send("HeapProfiler.collectGarbage");
    const { usedSize } = await devtools.send("Runtime.getHeapUsage");
    return { live, resident, page: Math.round(usedSize / 1e3) / 1e3 };
  }

  const figures = { live: [], resident: [], page: [] };
  for (let fifth = 1; fifth <= 5; fifth++) {
    while (made < calls * fifth / 5) await run(random.pick(mix));
    const weights = await weigh();
    for (const side in figures) figures[side].push(weights[side]);
  }
  for (const series of [figures.live, figures.page]) {
    assert(series[4] - series[1] < MAX_GROWTH, `memory grows: ${JSON.stringify(figures)}`);
  }

  // Compiling makes some batches grow, but a leak makes every one of them grow.
  const perCall = { live: Infinity, page: Infinity };
  let before = await weigh();
  for (let batch = 0; batch < 12; batch++) {
    for (let round = 0; round < WEIGHED_ROUNDS; round++) {
      await Promise.all(WEIGHED.map(([name, args]) => server.ok(name, args)));
    }
    const after = await weigh();
    for (const side in perCall) {
      const grown = (after[side] - before[side]) * 1e6 / (WEIGHED_ROUNDS * WEIGHED.length);
      perCall[side] = Math.min(perCall[side], Math.round(grown));
    }
    before = after;
    if (Math.max(perCall.live, perCall.page) < MAX_BYTES_PER_CALL) break;
  }
  const worst = Math.max(perCall.live, perCall.page);
  assert(worst < MAX_BYTES_PER_CALL, `each call leaks bytes: ${JSON.stringify(perCall)}`);

  // State that no walk or copy can finish, and a report that is longer than a reply.
  await page.evaluate(() => {
    const tally = document.querySelector("#app").__vue_app__.config.globalProperties.$pinia._s
      .get("tally");
    tally.byId[4e9] = "sparse";
    tally.chain = Array(50_000).fill().reduce((next) => ({ next }), { end: 0 });
    tally.wide = Object.fromEntries([..."abcdefghijkl"].map((key) => ["語".repeat(90) + key, ""]));
    tally.churn = () => {
      let link = tally.chain;
      while (link.next) link = link.next;
      link.end++;
      for (const key in tally.wide) tally.wide[key] = "x".repeat(200);
    };
  });
  const report = await server.ok("vue_call_action", { store: "tally", action: "churn" });
  assertSound("vue_call_action", report);
  assert.match(report, /more bytes cut.*\nchange \w+: vue_restore takes it back.$/);
  assert.match(await server.ok("vue_call_action", { store: "tally", action: "add" }), /too large/);
  return { calls: made, ...figures };
}
