import assert from "node:assert/strict";
import { until } from "../support/app.ts";
import { freePort } from "../support/mcp.ts";
import { compare, figure, interleave, median, quantile, timed } from "./measure.ts";
import { connectVueMcp, startChromeDevtools } from "./peers.ts";
import { openStage } from "./stage.ts";

/** The last row is the one asked about, so that no search can stop early. */
const QUESTIONS = {
  "Tree": (rows) => ["vue_component_tree", {}, new RegExp(`Row.* ×${rows}\\b`)],
  "Search by value": (rows) => [
    "vue_find_components",
    { where: `state.total == ${rows - 1}` },
    new RegExp(`Row#\\w+.*state.total = ${rows - 1}\\b`),
  ],
  "Page": (rows) => ["vue_page", {}, new RegExp(`"0: 0"[^]*${rows - 60} more like these`)],
  "Diagnosis": (
    rows,
  ) => ["vue_diagnose", {}, new RegExp(`Nothing found. Checked ${rows + 2} (?![^]*Time ran out)`)],
  "Explain": (rows) => [
    "vue_explain",
    { selector: `#row-${rows - 1}`, what: "title" },
    new RegExp(`Row.vue:10[^]*total = ${rows - 1}\\b[^]*quantity = ${rows - 1}\\b[^]*App.vue`),
  ],
};

function asking(tab, [tool, args, expected]) {
  return () => timed(() => tab.ask(tool, args), (reply) => assert.match(reply, expected));
}

export async function* tree() {
  await using stage = await openStage(["vuesonde", "vue-mcp"]);
  const ours = await stage.open("vuesonde", 1000);
  await stage.open("vue-mcp", 1000);
  await using peer = await connectVueMcp(stage.urls["vue-mcp"]);
  const samples = await interleave(
    { rounds: 15, warmUp: 2 },
    asking(ours, QUESTIONS.Tree(1000)),
    () =>
      timed(
        () => peer.ok("get-component-tree"),
        (reply) => assert.equal(reply.match(/"name":"Row"/g).length, 1000),
      ),
  );
  yield compare("Component tree, 1,000 rows", samples, {
    beside: "vite-plugin-vue-mcp",
    faster: 50,
  });
}

/** The longest task of any page's main thread during `action`, in ms of CPU time. */
async function longestTask(browser, action) {
  await browser.startTracing(undefined, { categories: ["toplevel"] });
  await action();
  const { traceEvents } = JSON.parse(String(await browser.stopTracing()));
  const thread = ({ pid, tid }) => `${pid}/${tid}`;
  const mains = traceEvents.filter(({ args }) => args?.name === "CrRendererMain").map(thread);
  const tasks = traceEvents.filter((event) => event.tdur && mains.includes(thread(event)));
  assert(tasks.length, "The trace shows no task");
  return tasks.reduce((longest, { tdur }) => Math.max(longest, tdur), 0) / 1000;
}

export async function* scaling() {
  await using stage = await openStage(["vuesonde"]);
  for (const [name, question] of Object.entries(QUESTIONS)) {
    await using small = await stage.open("vuesonde", 1000);
    await using large = await stage.open("vuesonde", 10_000);
    // The layout and the garbage of the mount are the page's own.
    await large.evaluate("new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)))");
    await large.heap();
    const [tool, args] = question(10_000);
    let bytes = 0;
    // These are the first calls that the tab gets, which are its slowest.
    const longest = await longestTask(stage.browser, async () => {
      for (let i = 0; i < 5; i++) bytes = new Blob([await large.ask(tool, args)]).size;
    });
    const samples = await interleave(
      { rounds: 21, warmUp: 5 },
      asking(large, question(10_000)),
      asking(small, question(1000)),
    );
    const row = compare(`${name}, 10,000 rows`, samples, { beside: "1,000 rows", atMost: 12 });
    yield {
      ...row,
      result: `${row.result}, ${bytes} B, longest task ${figure(longest)} ms`,
      target: `${row.target}, 4 KB, 50 ms`,
      holds: row.holds && bytes <= 4000 && longest <= 50,
    };
  }
}

/** What an agent with only a script would write: the shortest way to one component's values. */
const SCRIPT = `() => {
  const { props, setupState } = document.querySelector("#row-9999").__vueParentComponent;
  return { props, quantity: setupState.quantity, total: setupState.total };
}`;

export async function* component() {
  const port = freePort();
  await using stage = await openStage(["vuesonde", "none"], [`--remote-debugging-port=${port}`]);
  const inspecting = async (rows) => {
    const tab = await stage.open("vuesonde", rows);
    const [uid] = /Row#\w+/.exec(
      await tab.ask("vue_find_components", { selector: `#row-${rows - 1}` }),
    );
    const expected = new RegExp(`quantity.* ${rows - 1}\\b[^]*total.* ${rows - 1}\\b`);
    return asking(tab, ["vue_inspect_component", { uid }, expected]);
  };
  const [large, small] = [await inspecting(10_000), await inspecting(1000)];
  const { url } = await stage.open("none", 10_000);
  await using peer = await startChromeDevtools(port);
  const listed = new RegExp(`^(\\d+):.*${RegExp.escape(url)}`, "m");
  const pageId = Number(listed.exec(await until(() => peer.ok("list_pages"), listed))[1]);
  const script = () =>
    timed(
      () => peer.ok("evaluate_script", { pageId, function: SCRIPT }),
      (reply) => assert.match(reply, /"quantity":9999,"total":9999/),
    );
  const work = "One component among 10,000";
  yield compare(work, await interleave({ rounds: 41, warmUp: 5 }, large, script), {
    beside: "chrome-devtools-mcp",
    faster: 20,
  });
  // Two equal costs would miss 1× in every other run, so slower means outside the other's spread.
  await interleave({ rounds: 50 }, large, small);
  const samples = await interleave({ rounds: 201 }, large, small);
  yield {
    ...compare(work, samples, { beside: "among 1,000", atMost: 1 }),
    target: "no slower",
    holds: median(samples[0]) <= quantile(samples[1], 0.75),
  };
}
