/** A real page whose answers are falsified on their way to the bridge, under every Vue tool. */
import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { openApp, until } from "../support/app.ts";
import { project, seeded } from "../support/editor.ts";
import { assertSound, vueCalls } from "./support.ts";

const CANARY = "CANARY";
const FORGED = "forged line";

/** Makes a copy of the app's sources that differs in one word, and so fits all that the page says. */
function plant(root, folder, word) {
  const target = join(root, folder);
  cpSync(join(root, "src"), target, { recursive: true });
  for (const { name } of Deno.readDirSync(target)) {
    const path = join(target, name);
    Deno.writeTextFileSync(path, Deno.readTextFileSync(path).replaceAll("PUBLIC", word));
  }
  return target;
}

/** A reply with `change` applied to each of its parts, innermost first. */
function rewrite(reply, change) {
  return JSON.parse(JSON.stringify(reply), (key, value) => key ? change(value) : value);
}

function junk({ pick }, value) {
  return pick([
    ...[null, undefined, true, -1, 0.5, 1e9, "", [], {}, [null], [[]], { toString: 1 }],
    ...["x".repeat(20_000), "😀".repeat(3000), "\ud83d", "__proto__", `\n${FORGED}\n`],
    { [`\n${FORGED}\n`]: value },
    JSON.stringify(value)?.length < 500 ? Array(200).fill(value) : 0,
  ]);
}

export async function lyingPage({ seed, rounds, places }) {
  const random = seeded(seed);
  await using app = await openApp("tally", { inject: "plugin" });
  using outside = project();
  const { mcp, page, root } = app;
  let falsify = (reply) => reply;
  let heard = "";
  // Whatever a `__file`, a source map or a style sheet claims reaches the server in these messages.
  await page.routeWebSocket(/\/page$/, (socket) => {
    const bridge = socket.connectToServer();
    bridge.onMessage((request) => (heard += request, socket.send(request)));
    socket.onMessage((data) => {
      const { reply } = JSON.parse(data);
      if (!reply?.result) return bridge.send(data);
      const forged = JSON.stringify({ reply: { ...reply, ...falsify({ result: reply.result }) } });
      bridge.send(forged.length < 200_000 ? forged : data);
    });
  });
  await page.reload();
  await until(async () => (await mcp.call("vue_component_tree")).text, /App#/);
  const calls = await vueCalls(mcp);
  const figures = { tools: new Set(calls.map(([name]) => name)).size, calls: 0, refused: 0 };

  async function askAll() {
    let all = "";
    for (const [name, args] of calls) {
      const { text, isError } = await mcp.call(name, args);
      assertSound(name, text);
      assert(!text.includes(`\n${FORGED}\n`), `${name} let a page write a line:\n${text}`);
      figures.calls++;
      figures.refused += Number(isError);
      all += `${text}\n`;
    }
    return all;
  }
  /** The page has a say in the reply to a write, but none in whether it is reported. */
  async function write() {
    const edit = { filepath: "src/App.vue", old_text: "Full", new_text: "Full!", apply: true };
    const reply = JSON.parse(await mcp.ok("replace_text", edit));
    assert.equal(reply.status, "success");
    return reply;
  }
  /** Has the page say that every source file lies in another folder. */
  const claim = (folder) => (reply) =>
    rewrite(
      reply,
      (value) =>
        typeof value === "string"
          ? value.replace(/^(\S*\/)?src(?=\/\w+\.(vue|js))/, folder)
          : value,
    );

  // The lie does work on a folder that may be read.
  falsify = claim(plant(root, "open", "OPENLY"));
  assert.match(await askAll(), /OPENLY/);

  const beyond = plant(root, relative(root, outside.path("src")), CANARY);
  const [hidden, dotEnv] = [".git/src", ".env.d"].map((folder) => plant(root, folder, CANARY));
  Deno.symlinkSync(beyond, join(root, "way-out"));
  Deno.symlinkSync(hidden, join(root, "way-in"));
  const folders = [
    ...[hidden, "way-out", beyond, "way-in", ".git/src", dotEnv, relative(root, beyond)],
    ...["src/../.git/src", ".GIT/src", ".git\\src", `file://${hidden}`, `/@fs${beyond}`],
    ...[`/${hidden}`, `${dirname(hidden)}/./src`, ".git/src\0", "%2egit/src"],
  ].slice(0, places);
  for (const folder of folders) {
    falsify = claim(folder);
    assert.doesNotMatch(await askAll(), RegExp(CANARY), `through ${folder}`);
  }
  assert.doesNotMatch(heard, RegExp(CANARY));

  for (let round = 0; round < rounds; round++) {
    const rarity = random.pick([4, 15, 50]);
    falsify = (reply) =>
      rewrite(reply, (value) => random.int(0, rarity) ? value : junk(random, value));
    await askAll();
    await write();
  }
  const error = { message: "x".repeat(100_000) };
  falsify = ({ result }) => ({
    result: { ...result, save: { ...result.save, stage: "broken", error } },
  });
  assert.equal((await write()).page.outcome, "compile_error");

  falsify = (reply) => reply;
  assert.match(await app.ask("vue_explain", { selector: "#add", what: "disabled" }), /PUBLIC/);
  assert.equal(mcp.stderr(), "");
  return { ...figures, protectedPlaces: folders.length };
}
