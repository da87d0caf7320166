import assert from "node:assert/strict";
import { openApp, openTab, until } from "../support/app.ts";
import { compare, interleave, timed } from "./measure.ts";

const QUESTIONS = {
  "List the cache": ["vue_store_state", { store: "$query" }, /product\/\d+ = /],
  "Explain a query's data": ["vue_explain", { selector: "p", what: "text" }, /product\/0/],
  "List the messages": ["vue_store_state", { store: "$i18n" }, /Text \d+a/],
  "Explain a translation": ["vue_explain", { selector: "h1", what: "text" }, /en\.page0\.e/],
};

export async function* libraries() {
  const deps = ["@tanstack/vue-query", "vue-i18n"];
  await using app = await openApp("crowded", { path: "?size=1000", deps });
  await openTab(app.browser, `${app.url}?size=10000`);
  const tabOf = async (size) => {
    const listed = new RegExp(`tab (\\w+) \\S+size=${size}\\b`);
    return listed.exec(await until(() => app.mcp.ok("vue_status"), listed))[1];
  };
  const tabs = [await tabOf(10_000), await tabOf(1000)];
  for (const [name, [tool, args, expected]] of Object.entries(QUESTIONS)) {
    let bytes = 0;
    const asking = (tab) => () =>
      timed(() => app.mcp.ok(tool, { ...args, tab }), (reply) => {
        assert.match(reply, expected);
        bytes = Math.max(bytes, new Blob([reply]).size);
      });
    const samples = await interleave({ rounds: 11, warmUp: 2 }, ...tabs.map(asking));
    const work = `${name}, 10,000 queries and 50,000 messages`;
    const row = compare(work, samples, { beside: "a tenth of them", atMost: 12 });
    yield {
      ...row,
      result: `${row.result}, ${bytes} B`,
      target: `${row.target}, 4 KB`,
      holds: row.holds && bytes <= 4000,
    };
  }
}
