/** Many servers and tabs on one port, while the bridge's owner dies and tabs reload. */
import assert from "node:assert/strict";
import { setTimeout as delay } from "node:timers/promises";
import { launchBrowser } from "../../scripts/toolchain.ts";
import { openTab, servePage, until } from "../support/app.ts";
import { seeded } from "../support/editor.ts";
import { freePort, startServer } from "../support/mcp.ts";
import { assertSound } from "./support.ts";

/** What a call may say in place of an answer. */
const EXCUSES = /^(No tab|Nothing changed|The tab (keeps|reloaded|did not|has gone))/m;

export async function crowd({ seed, processes, tabs: tabCount, projects: projectCount, kills }) {
  await using stack = new AsyncDisposableStack();
  const random = seeded(seed);
  const port = freePort();
  const times = (count, make) => Promise.all(Array.from({ length: count }, (_, i) => make(i)));
  const browser = stack.use(await launchBrowser());
  // Without a plugin a page is slow to show whose it is, so most have only the script tag.
  const projects = await times(projectCount, async (i) => {
    return stack.use(await servePage("tally", { port, inject: i === 2 ? "plugin" : "tag" }));
  });
  const pids = [];
  const start = async (project) => {
    const server = stack.use(await startServer({ root: project.root, port }));
    pids.push(server.pid);
    return server;
  };
  const agents = await times(processes, async (i) => {
    const project = projects[i % projectCount];
    return { project, server: await start(project), answers: 0 };
  });
  await agents[0].server.call("vue_status");
  // The first project has one tab, so that a reload leaves it only the others' to choose from.
  const tabs = await times(tabCount, async (i) => {
    const project = projects[i && 1 + i % (projectCount - 1)];
    return { project, page: await openTab(browser, project.url) };
  });

  const figures = { calls: 0, answered: 0, changes: 0, unknown: 0, reloads: 0, slowestMs: 0 };
  /** How many times each change may have been applied, and in which project. */
  const sent = new Map();
  const excuses = {};
  let running = true;

  async function work(agent, n) {
    const random = seeded(seed + n + 1);
    for (let tab, i = 0; running; i++, await delay(random.int(0, 40))) {
      const { server, project } = agent;
      const id = random.int(0, 1) ? `${n}-${i}` : undefined;
      const note = { store: "tally", action: "note", args: [id], tab: random.pick([tab, null]) };
      const [name, args] = id ? ["vue_call_action", note] : ["vue_store_state", { store: "tally" }];
      if (id) sent.set(id, { project, allowed: [0, 1] });
      const began = Date.now();
      const reply = await server.call(name, args).catch((error) => {
        // A call that never ends is rejected by the client, and fails here.
        if (!server.killed) throw error;
        return agent.restarting.then(() => undefined);
      });
      if (!reply) continue;
      figures.calls++;
      figures.slowestMs = Math.max(figures.slowestMs, Date.now() - began);
      const { text, isError } = reply;
      assertSound(name, text);
      const [, answerer, url] = /^tab (\w+) (\S+)/.exec(text) ?? [];
      if (!isError) {
        assert.equal(url, project.url, `another project's tab answered:\n${text}`);
        tab = answerer;
        agent.answers++;
        figures.answered++;
      } else {
        assert.match(text, EXCUSES);
        const [excuse] = EXCUSES.exec(text);
        excuses[excuse] = (excuses[excuse] ?? 0) + 1;
      }
      if (!id) continue;
      if (/applied is unknown/.test(text)) figures.unknown++;
      else sent.get(id).allowed = [isError ? 0 : 1];
      if (!isError) figures.changes++;
    }
  }

  const hasClient = ({ page }) => page.evaluate(() => Symbol.for("vuesonde") in globalThis);
  async function reload(tab) {
    // A script tag that is loaded while no bridge is up stays empty.
    do await tab.page.reload(); while (!await hasClient(tab));
    figures.reloads++;
  }

  /** Waits until each process has had a fresh answer. */
  async function recovery() {
    const before = agents.map(({ answers }) => answers);
    await until(() => String(agents.every(({ answers }, i) => answers > before[i])), /true/, 60);
  }

  async function disturb() {
    for (let kill = 0; kill < kills && running; kill++) {
      await recovery();
      await Promise.all([reload(tabs[0]), reload(tabs[random.int(1, tabCount - 1)])]);
      const { pid } = await (await fetch(`http://127.0.0.1:${port}/hello`)).json();
      const owner = agents.find(({ server }) => server.pid === pid);
      const reloading = reload(random.pick(tabs));
      await delay(random.int(0, 200));
      owner.server.killed = true;
      Deno.kill(owner.server.pid, "SIGKILL");
      owner.restarting = start(owner.project).then((server) => owner.server = server);
      await Promise.all([owner.restarting, reloading]);
    }
    await recovery();
  }

  const all = [...agents.map(work), disturb()].map((task) => task.finally(() => running = false));
  await Promise.allSettled(all);
  await Promise.all(all);

  const applied = Map.groupBy(
    (await Promise.all(tabs.map(async ({ page, project }) => {
      const notes = await page.evaluate(() => sessionStorage.notes ?? "");
      return notes.split(" ").filter(Boolean).map((id) => ({ id, project }));
    }))).flat(),
    ({ id }) => id,
  );
  for (const [id, { project, allowed }] of sent) {
    const found = applied.get(id) ?? [];
    assert(allowed.includes(found.length), `${id} was applied ${found.length}×, not ${allowed}×`);
    assert(found.every((each) => each.project === project), `${id} changed another project`);
  }
  assert(figures.changes > 0, "no change was made");

  const [{ server }] = agents;
  const listed = async () => String((await server.call("vue_status")).text.match(/tab t/g)?.length);
  await until(listed, new RegExp(`^${tabCount}$`));

  // Closing stdin is all that an editor can be relied on to do.
  for (const { server } of agents) server.client.transport._process.stdin.end();
  await until(() => pids.filter(isAlive).join(), /^$/);
  Deno.listen({ hostname: "127.0.0.1", port }).close();
  return { kills, ...figures, excuses };
}

function isAlive(pid) {
  try {
    return Deno.kill(pid, 0) ?? true;
  } catch {
    return false;
  }
}
