/** `vue_explain` on the last cell of a UI kit's table. */
import assert from "node:assert/strict";
import { openApp, openTab, until } from "../support/app.ts";
import { compare, interleave, median, spread, timed } from "./measure.ts";

const KITS = { "PrimeVue": "prime", "Element Plus": "element" };
const deps = ["element-plus", "primevue/config", "primevue/column", "primevue/datatable"];

export async function* tables() {
  await using app = await openApp("big_table", { deps });
  for (const [name, kit] of Object.entries(KITS)) {
    await using stack = new AsyncDisposableStack();
    const asking = async (rows) => {
      const url = `${app.url}?kit=${kit}&rows=${rows}`;
      const page = stack.use(await openTab(app.browser, "about:blank"));
      await page.goto(url, { timeout: 300_000 });
      await page.waitForSelector("tbody td", { state: "attached", timeout: 300_000 });
      const listed = new RegExp(`tab (\\w+) ${RegExp.escape(url)}\\b`);
      const [, tab] = listed.exec(await until(() => app.mcp.ok("vue_status"), listed, 120));
      const selector = "tbody tr:last-child td:last-child";
      return () =>
        timed(
          () => app.mcp.ok("vue_explain", { tab, selector, what: "text" }),
          (reply) => assert(reply.includes(`orders[${rows - 1}].total = ${rows - 1}`), reply),
        );
    };
    const [small, large] = await interleave(
      { rounds: 7, warmUp: 2 },
      await asking(1000),
      await asking(10_000),
    );
    yield {
      work: `Explain a cell, ${name}, 1,000 rows`,
      ours: spread(small),
      result: `${Math.round(median(small))} ms`,
      target: "≤ 300 ms",
      holds: median(small) <= 300,
    };
    yield compare(`Explain a cell, ${name}, 10,000 rows`, [large, small], {
      beside: "1,000 rows",
      atMost: 12,
    });
  }
}
